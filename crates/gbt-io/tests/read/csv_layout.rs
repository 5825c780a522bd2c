use gbt_io::{Columns, EmptyRows, MAX_CSV_COLUMNS, ReadOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_refused, csv, csv_with, read_as};

const CLEAN: &str = "town,price,rooms\nYork,1250.5,3\nBath,0.25,\n";

#[test]
fn files_as_people_save_them_give_the_clean_table() {
    let clean = ["town: Text York|Bath", "price: Float 1250.5|0.25", "rooms: Integer 3|_"];
    let body = |above: &str| format!("{above}{CLEAN}");
    for variant in [
        CLEAN.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " ,\u{a0}"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replacen('\n', ",,\n", 1),
        CLEAN.replace('\n', "\n\n,,\n  \n"),
        CLEAN.replace("1250.5", " \"1,250.5\" "),
        CLEAN.replace("York", "\" York\""),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Sales, by town\n{}", CLEAN.replace(',', ";").replace('.', ",")),
        body("\u{feff}"),
        body("\n\n"),
        body("House prices\n"),
        body("House prices,,\n,,\n"),
        body("Exported,2024-01-31\nBy,Ann\n\n"),
        body("Place,Figures,\n"),
        ",town,price,rooms\n0,York,1250.5,3\n1,Bath,0.25,\n".into(),
        ",town,price,rooms\n17,York,1250.5,3\n4,Bath,0.25,\n".into(),
    ] {
        assert_eq!(csv(&variant), clean, "{variant:?}");
    }
}

#[test]
fn an_unnamed_column_with_data_is_kept() {
    assert_eq!(csv(",a\n1,x\n1,y\n"), ["column_1: Integer 1|1", "a: Text x|y"]);
    assert_eq!(csv("a,,c\nx,y,1\nz,w,2\n")[1], "column_2: Text y|w");
}

#[test]
fn years_can_be_names() {
    let expected = ["town: Text York", "2023: Integer 1", "2024: Integer 2"];
    assert_eq!(csv("town,2023,2024\nYork,1,2\n"), expected);
    assert_eq!(csv("Title\n\ntown,2023,2024\nYork,1,2\n"), expected);
}

#[test]
fn one_column_keeps_its_empty_lines_and_its_commas() {
    assert_eq!(csv("x\n1\n\n3\n\"\"\n\n\n"), ["x: Integer 1|_|3|_"]);
    assert_eq!(csv("x\n1,5\n2,25\n"), ["x: Float 1.5|2.25"]);
    assert_eq!(csv("name\nLee, A\nDoe, B\n"), ["name: Text Lee, A|Doe, B"]);
}

#[test]
fn a_header_alone_has_no_rows() {
    assert_eq!(csv("a,b"), ["a: Float ", "b: Float "]);
}

#[test]
fn any_delimiter_can_be_named() {
    let options = ReadOptions { delimiter: Some(b' '), ..Default::default() };
    assert_eq!(csv_with("a   b\n 1  2\n", &options), ["a: Integer 1", "b: Integer 2"]);
}

#[test]
fn quotes_inside_a_cell_are_text() {
    assert_eq!(csv("a,b\n5\" pipe,\"Big\" Al\n"), ["a: Text 5\" pipe", "b: Text \"Big\" Al"]);
}

#[test]
fn malformed_files_are_refused_with_their_line() {
    let survey = format!("a,b,c,d\n{}\n{}", ["Response"; 4].join(","), "w,x,y,z\n".repeat(60));
    for (content, parts) in [
        ("1,2.5\n3,4\n", &["a.csv, line 1", "no header"][..]),
        ("39,Private\n50,Private\n", &["line 1", "no header"]),
        ("a,b\n1,2\n3\n", &["line 3", "1 cell,", "has 2"]),
        ("a,b\n1,2,3\n4,5,6\n", &["line 2", "3 cells", "--delimiter"]),
        ("a,b\n\"x\ny\",2\n3,4,5\n", &["line 4"]),
        ("a,b\n1,\"x\n2,y\n", &["line 2", "quote"]),
        ("a,b\n1,\"x\n2,\"y\"\n3,z\n", &["line 2", "quote"]),
        ("a,b\n1,\"x\"\"", &["line 2", "quote"]),
        ("\"a,b\n1,2\n", &["line 1", "quote"]),
        ("a,b,a\n1,2,3\n", &["a.csv", "named `a`"]),
        ("a,b\nx,1\ny,2\nTotal,3\n", &["line 4", "totals"]),
        (&survey, &["line 2", "second header"]),
        (" \n", &["empty"]),
        (&"a,".repeat(MAX_CSV_COLUMNS + 1), &["line 1", "limit"]),
    ] {
        assert_refused("a.csv", content, parts);
    }
}

#[test]
fn a_header_that_comes_again_is_refused_whatever_the_columns_hold() {
    let texts = "town,kind\nYork,flat\n";
    // Rows far from the end take a quicker path.
    for below in ["Ely,house\n".into(), "Ely,house\n".repeat(30)] {
        for again in ["town,kind", " town ,\"kind\"", "\u{feff}town,kind", "\u{feff}\"town\",kind"]
        {
            let joined = format!("{texts}{again}\n{below}");
            assert_refused("a.csv", joined, &["line 3", "repeats the header"]);
        }
    }
    assert_refused("a.csv", CLEAN.repeat(2), &["line 4", "repeats the header"]);
    assert_eq!(csv(format!("{texts}Ely,kind\n"))[1], "kind: Text flat|kind");

    // Names that the model knows as values are no sign.
    let words = gbt_table::Kind::Category(vec!["word".to_owned()].into());
    let kinds = [("word".into(), words), ("1".into(), gbt_table::Kind::Number)].into();
    let options = ReadOptions { kinds, ..Default::default() };
    assert_eq!(csv_with("word,1\nword,1\n", &options), ["word: Text word", "1: Integer 1"]);
}

#[test]
fn a_row_of_units_is_refused_though_its_columns_are_not_read() {
    let mut options =
        ReadOptions { columns: Columns::Only(vec!["rooms".into()]), ..Default::default() };
    let file = |first: &str, price: &str| format!("id,rooms,price\n{first}\nb7,3,{price}\n");
    for (first, price) in [(",,USD", "5"), ("(code),-,USD", "5"), (",,USD", "")] {
        let message = read_as("a.csv", file(first, price), &options).unwrap_err();
        crate::assert_mentions(message, &["line 2", "`USD`", "units"]);
    }
    for data in ["a1,,", "a1,,4", "7,,unknown"] {
        assert_eq!(csv_with(file(data, "5"), &options), ["rooms: Integer _|3"]);
    }
    options.empty_rows = Some(EmptyRows::Keep);
    assert_eq!(csv_with(file(",,USD", "5"), &options), ["rooms: Integer _|3"]);
}

#[test]
fn chunks_that_start_inside_quotes_lose_nothing() {
    // Most lines are inside quotes, and look like rows.
    let note = "7,x\n".repeat(9) + "7,x";
    let rows = 8_000;
    let body: String = (0..rows).map(|row| format!("{row},\"{note}\"\r\n")).collect();
    let mut frame = read_as("a.csv", format!("n,note\n{body}"), &ReadOptions::default()).unwrap();
    let numbers = frame.table.remove("n").unwrap();
    assert!(numbers.to_vec().into_iter().eq((0..rows).map(f64::from)));
    let mut gathered = [0.0; 3];
    numbers.values().gather(&[7_999, 3, 4_000], &mut gathered);
    assert_eq!(gathered, [7_999.0, 3.0, 4_000.0]);
    let notes = frame.table.remove("note").unwrap();
    assert_eq!(notes.column_type(), &gbt_table::ColumnType::Text([note].into()));
    assert!(frame.origin.locate(7_999).ends_with("a.csv, line 79992"));
    assert_refused("a.csv", format!("n,note\n{body}oops,y\n"), &["line 80002", "`oops`"]);
}

#[test]
fn lines_inside_quotes_do_not_pass_for_another_table() {
    assert_eq!(csv("a,b\n1,\"x\n\n;,\n;x\n;y\"\n")[0], "a: Integer 1");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn quoted_text_comes_back(cells in prop::collection::vec("x[é\",;\t\r\n x]{0,12}x", 1..8)) {
        let rows: String = cells.iter().map(|c| format!("1,\"{}\"\n", c.replace('"', "\"\""))).collect();
        prop_assert_eq!(&csv(format!("a,b\n{rows}"))[1], &format!("b: Text {}", cells.join("|")));
    }

    /// Lines near the end of the text take the general path, and those before them a quicker one.
    #[test]
    fn a_line_reads_alike_wherever_it_stands(cells in prop::array::uniform3("(x{30})?[x\" ,é]{0,4}|\"[x ,\"]{0,3}\"")) {
        let kinds = ["a", "b", "c"].map(|name| (name.into(), gbt_table::Kind::Category(Default::default())));
        let options = ReadOptions { delimiter: Some(b','), kinds: kinds.into(), ..Default::default() };
        let second_row = |below: &str| {
            let frame = read_as("a.csv", format!("a,b,c\n1,2,3\n{}{below}", cells.join(",")), &options).ok()?;
            Some(frame.table.columns()?.iter().map(|column| column.text(1)).collect::<Vec<_>>())
        };
        prop_assert_eq!(second_row(""), second_row(&format!("\n{}", " , ,\n".repeat(30))));
    }

    #[test]
    fn no_text_causes_a_panic(text in "(a,b\n)?[-ab019é−\u{a0}\",;.:/#\t\r\n ]{0,40}") {
        if let Err(message) = read_as("a.csv", text, &ReadOptions::default()) {
            prop_assert!(message.starts_with("a.csv"), "{}", message);
        }
    }
}
