use gbt_io::{Columns, DateOrder, ReadOptions};
use gbt_table::Kind;

use crate::{assert_mentions, assert_refused, csv, csv_with, read_as};

/// A tab-separated file whose column `x` has these cells, which are separated by bars.
fn file(cells: &str) -> String {
    cells.split('|').fold("k\tx\n".into(), |file, cell| format!("{file}k1\t{cell}\n"))
}

#[track_caller]
fn typed(cells: &str, options: &ReadOptions) -> String {
    csv_with(file(cells), options)[1].replacen("x: ", "", 1)
}

fn with_kind(kind: Kind) -> ReadOptions {
    ReadOptions { kinds: [("x".into(), kind)].into(), ..Default::default() }
}

fn category(levels: &[&str]) -> ReadOptions {
    with_kind(Kind::Category(levels.iter().map(|&l| l.to_owned()).collect::<Vec<_>>().into()))
}

#[test]
fn cells_decide_the_type_in_any_order() {
    for (cells, expected) in [
        ("1|+2|3.0|1e3|007", "Integer 1|2|3|1000|7"),
        ("1700000000.125|inf|-inf|−2", "Float 1700000000.125|inf|-inf|-2"),
        ("1||NA|n/a|NaN|null|#N/A|None|-|?", "Integer 1|_|_|_|_|_|_|_|_|_"),
        ("a||NA|NaN|NULL|#N/A|None|-|?|Na", "Text a|_|_|_|_|_|None|-|?|Na"),
        ("|NA", "Float _|_"),
        ("TRUE|false|?", "Boolean true|false|_"),
        ("yes|no", "Text yes|no"),
        ("true|false|maybe", "Text true|false|maybe"),
        ("a|b|1", "Text a|b|1"),
        ("1.234|2", "Float 1.234|2"),
        ("1,234|0.5|12,34,567|1'000", "Float 1234|0.5|1234567|1000"),
        ("1.234|0,5|1\u{a0}234,5", "Float 1234|0.5|1234.5"),
        ("1,234|0,5", "Float 1.234|0.5"),
        ("$1,234.50|-$2|$-3|$ 4|5", "Float 1234.5|-2|-3|4|5"),
        ("1.234,50\u{a0}€|-2€", "Float 1234.5|-2"),
        ("8.1%|-50 %|(2%)", "Float 0.081|-0.5|-0.02"),
        ("(1,234.50)|($5)|$(6)|7", "Float -1234.5|-5|-6|7"),
        ("USD 110|USD1,200.50|-USD 3|4 USD", "Float 110|1200.5|-3|4"),
        ("R$ 1.234,50|R$ -2", "Float 1234.5|-2"),
        ("12,50 zł|3,25-", "Float 12.5|-3.25"),
        ("ISO 9001|ISO 14001|2-", "Text ISO 9001|ISO 14001|2-"),
        ("1970-02|1970/02|2/1970|Feb-70", "Time 2678400|2678400|2678400|2678400"),
        ("February 1970|1970-Feb|Sept 1970", "Time 2678400|2678400|20995200"),
        ("1970Q2|1970-Q2|Q2 1970", "Time 7776000|7776000|7776000"),
        ("Friday, January 2, 1970|02JAN1970", "Time 86400|86400"),
        ("2010-11|2011-12|2012-13", "Text 2010-11|2011-12|2012-13"),
        ("4711-01|4711-02|Q1|May|Jul 23", "Text 4711-01|4711-02|Q1|May|Jul 23"),
        ("a|b|#REF!", "Text a|b|#REF!"),
        ("1.140|2.500|950.000|0", "Float 1.14|2.5|950|0"),
        ("1.140|950|0.25", "Float 1.14|950|0.25"),
        ("(1)|(0,5)", "Text (1)|(0,5)"),
        ("$|$$", "Text $|$$"),
        ("1.2.10|1.2.11", "Text 1.2.10|1.2.11"),
        ("00:01|1:00:00.5 PM", "Float 60|46800.5"),
        ("1970-01-02|1970/1/2|2 Jan 1970|January 2, 1970", "Time 86400|86400|86400|86400"),
        ("02-Jan-70|1970-01-02T01:00:00+01:00|-", "Time 86400|86400|_"),
        ("1970-01-01 00:00:01.5Z|1969-12-31 11:59 PM", "Time 1.5|-60"),
        ("02.01.1970|13.01.1970 00:01", "Time 86400|1036860"),
        ("1/2/1970|1/13/1970", "Time 86400|1036800"),
    ] {
        assert_eq!(typed(cells, &ReadOptions::default()), expected);
        let reverse = |cells: &str| cells.rsplit('|').collect::<Vec<_>>().join("|");
        let (column_type, values) = expected.split_once(' ').unwrap();
        let reversed = typed(&reverse(cells), &ReadOptions::default());
        assert_eq!(reversed, format!("{column_type} {}", reverse(values)));
    }
}

#[test]
fn doubtful_cells_are_refused_with_the_flag_that_settles_them() {
    let mostly_unknown = format!("{}0|1|2|3|4|5|6|7|8|9", "unknown|".repeat(30));
    for (cells, parts) in [
        ("1|2|ten", &["a.csv, line 4, column `x`: `ten`", "--categorical x", "--ignore x"][..]),
        ("1|#DIV/0!", &["line 3", "not a number"]),
        ("#DIV/0!|#WERT!|####|Err:502|1", &["line 2", "spreadsheet's error", "--ignore x"]),
        ("USD 1|EUR 2", &["line 3", "another unit than `USD 1`"]),
        ("2023-07|2023-08|soon", &["line 4", "not a date"]),
        ("8.215|950", &["line 2", "`8.215`", "--decimal"]),
        ("12|1.140", &["line 3", "`1.140`", "--decimal"]),
        ("1.140 €|2.500 €", &["line 2", "--decimal"]),
        ("1|2|1,23,4", &["line 4", "not a number"]),
        (&mostly_unknown, &["line 2", "`unknown`"]),
        ("1 kg|2 kg|3 kg|4 kg|5 kg", &["unit `kg`", "--categorical x"]),
        ("1%|2%|5", &["line 4", "another unit than `1%`"]),
        ("$1|2|3 €", &["line 4", "another unit than `$1`"]),
        ("5|1,234", &["line 3", "`1,234`", "--decimal"]),
        ("0.5|0,5", &["line 3", "`0.5`", "--decimal"]),
        ("2024-01-31|2024-02-30", &["line 3", "not a date"]),
        ("01/01/2024|01/02/2024", &["line 3", "--date-order"]),
        ("24/01/15", &["--date-order"]),
        ("13/01/2024|01/13/2024", &["line 3", "day comes first"]),
    ] {
        assert_refused("a.csv", file(cells), parts);
    }
    assert_refused("a.csv", "a;b\n1.234;2\n", &["`1.234`", "--decimal"]);
    assert_refused("a.csv", "a\tb\n1.234\t01.01.2024\n", &["`1.234`", "--decimal"]);
    assert_refused("a.csv", "a,b\n1.234,\"0,5\"\n", &["`1.234`", "--decimal"]);
    assert_refused("a.csv", "k,unit price\nk1,1\nk1,x\n", &["--categorical 'unit price'"]);
}

#[test]
fn one_column_settles_the_decimal_mark_of_another() {
    assert_eq!(csv("a;b\n1.234;0,5\n"), ["a: Integer 1234", "b: Float 0.5"]);
    assert_eq!(csv("a;b\n1,234;0.5\n"), ["a: Integer 1234", "b: Float 0.5"]);
    assert_eq!(csv("a;b\n1.234;0.5\n"), ["a: Float 1.234", "b: Float 0.5"]);
}

#[test]
fn a_cell_far_down_the_file_counts_as_much_as_the_first() {
    let late = |early: &str, last: &str| format!("{}{last}", format!("{early}|").repeat(20_000));
    let options = ReadOptions::default();
    assert_eq!(typed(&late("1.234", "0,5"), &options), format!("Float {}", late("1234", "0.5")));
    assert_eq!(typed(&late("", "word"), &options), format!("Text {}", late("_", "word")));
    assert_refused("a.csv", file(&late("1.5", "word")), &["line 20002", "`word`"]);
}

#[test]
fn options_settle_doubts() {
    let decimal = |mark| ReadOptions { decimal: Some(mark), ..Default::default() };
    assert_eq!(typed("1,234", &decimal('.')), "Integer 1234");
    assert_eq!(typed("1,234|1.234", &decimal(',')), "Float 1.234|1234");
    assert_mentions(read_as("a.csv", file("1.5"), &decimal(',')).unwrap_err(), &["--decimal ,"]);
    assert_mentions(read_as("a.csv", file("1"), &decimal('x')).unwrap_err(), &["--decimal", "`x`"]);
    let order = |name: &str| ReadOptions { date_order: name.parse().ok(), ..Default::default() };
    assert_eq!(typed("02/01/70", &order("dmy")), "Time 86400");
    assert_eq!(typed("01/02/1970", &order("mdy")), "Time 86400");
    assert_mentions("ymd".parse::<DateOrder>().unwrap_err(), &["--date-order", "dmy or mdy"]);
}

#[test]
fn a_known_kind_decides() {
    assert_eq!(typed(" 007 |1.50|NA|x", &category(&[])), "Text 007|1.50|_|x");
    assert_eq!(typed("NA|null|a", &category(&["NA", " a"])), "Text NA|_| a");
    assert_eq!(typed("true|None", &with_kind(Kind::Number)), "Boolean true|_");
    assert_eq!(typed("|-", &with_kind(Kind::Time)), "Time _|_");
    for (kind, cells) in [(Kind::Number, "a|b"), (Kind::Number, "2024-01-31"), (Kind::Time, "5")] {
        let message = read_as("a.csv", file(cells), &with_kind(kind)).unwrap_err();
        assert_mentions(message, &["line 2, column `x`", "must be"]);
    }
}

#[test]
fn a_count_of_days_is_not_taken_for_a_date() {
    let message = read_as("a.csv", file("45200"), &with_kind(Kind::Time)).unwrap_err();
    assert_mentions(message, &["`45200`", "format the column as dates"]);
}

#[test]
fn percentages_on_one_side_alone_need_their_scale() {
    let options = |trained: &[&str], percent: &str| ReadOptions {
        percentages: Some(trained.iter().map(|&name| name.into()).collect()),
        percent: percent.parse().ok(),
        ..Default::default()
    };
    for (cells, trained, percent, expected) in [
        ("8.1%|", &["x"][..], "", "Float 0.081|_"),
        ("8.1%|", &["x"], "points", "Float 0.081|_"),
        ("8.1|", &["x"], "points", "Float 0.081|_"),
        ("0.081|", &["x"], "fraction", "Float 0.081|_"),
        ("8.1%|", &[], "points", "Float 8.1|_"),
        ("8.1%|", &[], "fraction", "Float 0.081|_"),
        ("0|", &["x"], "", "Integer 0|_"),
    ] {
        assert_eq!(typed(cells, &options(trained, percent)), expected);
    }
    for (cells, trained) in [("0|51", &["x"][..]), ("0%|51%", &[])] {
        let message = read_as("a.csv", file(cells), &options(trained, "")).unwrap_err();
        assert_mentions(message, &["line 3, column `x`: `51", "--percent points"]);
    }
}

#[test]
fn levels_that_come_late_or_come_round_keep_their_rows() {
    let late = |row: usize| format!("v{}", row % (3 + row / 9000));
    for cell in [&late as &dyn Fn(usize) -> String, &|row| format!("v{}", row % 2500)] {
        let cells = (0..40_000).map(cell).collect::<Vec<_>>().join("|");
        assert!(typed(&cells, &ReadOptions::default()) == format!("Text {cells}"));
    }
}

#[test]
fn columns_that_are_left_out_cause_no_error() {
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    for columns in [Columns::Only(names(&["b", "z"])), Columns::Except(names(&["a", "z"]))] {
        let options = ReadOptions { columns, ..Default::default() };
        let frame = read_as("a.csv", "a,b,a\n1,2,3\nx,4,5\n", &options).unwrap();
        assert_eq!(crate::show(&frame.table), ["b: Integer 2|4"]);
        assert_eq!(frame.header, ["a", "b", "a"]);
    }
}

#[test]
fn a_row_of_totals_is_refused_unless_the_model_knows_its_label() {
    let read = |levels| read_as("a.csv", "x,n\na,1\nb,2\nTotal,3\n", &category(levels));
    assert_mentions(read(&["a", "b"]).unwrap_err(), &["line 4", "totals"]);
    assert!(read(&["a", "Total"]).is_ok() && read(&[]).is_ok());
}

#[test]
fn levels_that_differ_only_by_padding_are_not_guessed() {
    let message = read_as("a.csv", file("b| a"), &category(&["a", " a", "b"])).unwrap_err();
    assert_mentions(message, &["line 3", "`a` or its ` a`"]);
}

#[test]
fn a_few_labels_keep_their_zeros() {
    let labels = |most| ReadOptions { labels: Some(("x".into(), most)), ..Default::default() };
    assert_eq!(typed("10|01|NA", &labels(2)), "Text 10|01|_");
    assert_eq!(typed("10|01|02", &labels(2)), "Integer 10|1|2");
    assert_eq!(typed("0|10", &labels(2)), "Integer 0|10");
    assert_eq!(typed("01|0.5", &labels(2)), "Float 1|0.5");
}

#[test]
fn any_number_of_levels_keeps_its_texts_and_its_gaps() {
    for count in [254, 255, 256, 30_000] {
        let cells: String = (0..count).map(|level| format!("v{level}|")).collect();
        assert_eq!(typed(&format!("{cells}NA"), &ReadOptions::default()), format!("Text {cells}_"));
    }
}
