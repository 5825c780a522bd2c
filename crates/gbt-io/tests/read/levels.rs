use gbt_io::{Spellings, misread};
use gbt_table::Column;

use crate::{assert_mentions, show_column};

fn column(cells: &str) -> Column<'static> {
    Column::from_texts(cells.split('|').map(Some))
}

/// Twenty cells that `cell` makes of the numbers from 10, and then the `others`.
fn series(cell: fn(usize) -> String, others: &str) -> Column<'static> {
    column(&((10..30).map(cell).collect::<Vec<_>>().join("|") + others))
}

#[test]
fn quantities_and_dates_are_not_categories() {
    for (column, parts) in [
        (series(|n| n.to_string(), "|tbd"), ["numbers such as `10`", "because of `tbd`"]),
        (series(|n| n.to_string(), "|?"), ["numbers", "`?`"]),
        (series(|n| format!("{n}.5"), ""), ["numbers", "as text"]),
        (series(|n| format!("{n}%"), ""), ["`10%`", "as text"]),
        (series(|n| format!("USD {n}"), ""), ["`USD 10`", "as text"]),
        (series(|n| format!("{n} kg"), ""), ["`10 kg`", "as text"]),
        (series(|n| format!("2024-01-{n}"), ""), ["dates", "as text"]),
        (column("#DIV/0!|#DIV/0!|1"), ["numbers", "`#DIV/0!`"]),
    ] {
        assert_mentions(misread(&column).unwrap_or_default(), &parts);
    }
}

#[test]
fn codes_are_categories() {
    for column in [
        series(|n| format!("2{n}.01"), "|38|V45|E878|?"),
        series(|n| format!("2{n}.01"), "|401"),
        series(|n| format!("941{n}"), "|unknown|94110-1234"),
        series(|n| format!("0{n}"), "|none"),
        series(|n| (n * n).to_string(), ""),
        series(|n| format!("19{n}-{}", n + 1), ""),
        column("1|2|3+|unknown"),
    ] {
        assert_eq!(misread(&column), None);
    }
}

#[test]
fn words_take_their_commonest_spelling_and_codes_keep_theirs() {
    for (cells, expected) in [
        ("Yes|yes|Yes|NO|No|No", "Yes|Yes|Yes|No|No|No"),
        ("New York|new  york|New York |New York|Bath", "New York|New York|New York|New York|Bath"),
        ("Y|y|Y|N", "Y|Y|Y|N"),
        ("a|A|b|B", "a|A|b|B"),
        ("AA|Aa|aa", "AA|Aa|aa"),
        ("TP53|Tp53|BRCA1|Brca1|CAT|Cat", "TP53|Tp53|BRCA1|Brca1|CAT|Cat"),
        ("xQz|xqZ|aBc|abc|ABC", "xQz|xqZ|aBc|abc|ABC"),
    ] {
        let merged = Spellings::find(&column(cells)).unwrap().apply(&column(cells));
        assert_eq!(show_column(&merged), format!("Text {expected}"));
    }
    assert_mentions(Spellings::find(&column("Shh|SHH|Myc")).unwrap_err(), &["`Shh` beside `SHH`"]);
}
