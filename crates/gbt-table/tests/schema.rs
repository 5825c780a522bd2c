//! Tables as a schema reads them.

use gbt_table::{
    Classes, Column, ColumnType, Features, Kind, Schema, SchemaOptions, SparseRows, Table,
};

fn texts(texts: &[&'static str]) -> Column<'static> {
    Column::from_texts(texts.iter().map(|&text| Some(text)))
}

fn named(columns: &[(&str, Column<'static>)]) -> Table<'static> {
    Table::from_named_columns(columns.iter().cloned()).unwrap()
}

fn schema(table: &Table<'_>) -> Schema {
    Schema::learn(table, &SchemaOptions::default()).unwrap().0
}

/// The cells column by column, with −1 for missing.
fn cells(schema: &Schema, table: &Table<'_>) -> Result<Vec<f64>, String> {
    let (rows, mut cells) = (table.rows(), vec![0.0; table.rows() * schema.width()]);
    match schema.bind(table).map_err(|error| error.to_string())? {
        Features::Dense(dense) => {
            cells.chunks_mut(rows).zip(0..).for_each(|(out, at)| dense.read(at, 0, out))
        }
        Features::Sparse(sparse) => {
            cells.fill(sparse.absent());
            sparse.for_each(0..rows, |row, column, value| cells[column * rows + row] = value);
        }
    }
    Ok(cells.into_iter().map(|cell| if cell.is_nan() { -1.0 } else { cell }).collect())
}

#[test]
fn columns_match_by_name_and_levels_by_value() {
    let schema = schema(&named(&[("size", vec![1, 2].into()), ("town", texts(&["York", "Bath"]))]));
    let new = named(&[
        ("town", texts(&["Bath", "Hull"])),
        ("id", texts(&["a", "b"])),
        ("size", vec![7.5, 8.0].into()),
    ]);
    assert_eq!(cells(&schema, &new).unwrap(), [7.5, 8.0, 0.0, -1.0]);

    let (size, town) = (Column::new(vec![1]), texts(&["York"]));
    let error = |columns: &[_]| cells(&schema, &named(columns)).unwrap_err();
    assert!(
        error(&[("Size", size.clone()), ("town", town.clone())])
            .contains("`size`; the nearest is `Size`")
    );
    assert!(
        error(&[("size", size.clone()), ("town", town.clone()), ("town", town.clone())])
            .contains("more than one")
    );
    assert!(error(&[("size", town.clone()), ("town", town)]).contains("has text such as `York`"));
    assert!(error(&[("size", size.clone()), ("town", size)]).contains("had texts such as `Bath`"));
    assert!(
        cells(&schema, &Table::from_rows(&[1.0], 1).unwrap()).unwrap_err().contains("1 columns")
    );
}

#[test]
fn a_code_matches_however_it_is_spelt() {
    let schema = schema(&named(&[("zip", texts(&["007", "12"]))]));
    for column in [vec![7, 12].into(), texts(&["7.0", "12"])] {
        assert_eq!(cells(&schema, &named(&[("zip", column)])).unwrap(), [0.0, 1.0]);
    }
    let twins = self::schema(&named(&[("zip", texts(&["007", "7"]))]));
    assert!(
        cells(&twins, &named(&[("zip", vec![7].into())])).unwrap_err().contains("`007` or `7`")
    );
}

#[test]
fn times_and_numbers_are_not_mixed_up() {
    let numbers = Column::new(vec![1.7e9]);
    let times = named(&[("when", numbers.clone().with_type(ColumnType::Time))]);
    assert!(
        cells(&schema(&times), &named(&[("when", numbers)])).unwrap_err().contains("had times")
    );
    assert_eq!(cells(&schema(&times), &named(&[("when", vec![f64::NAN].into())])).unwrap(), [-1.0]);
}

#[test]
fn rare_levels_are_left_out_and_ids_are_noted() {
    let ids: Vec<String> = (0..100).map(|row| format!("id{}", row.max(4))).collect();
    let table =
        Table::from_named_columns([("id", Column::from_texts(ids.iter().map(|id| Some(&**id))))])
            .unwrap();
    let (schema, notes) =
        Schema::learn(&table, &SchemaOptions { min_level_rows: 5, ..Default::default() }).unwrap();
    assert_eq!(*schema.kind(0), Kind::Category(vec!["id4".to_owned()].into()));
    assert!(notes[0].contains("`id` has 96 levels in 100 rows"));
}

#[test]
fn sparse_entries_mean_what_scipy_says() {
    let matrix =
        SparseRows::new(3, vec![0, 3, 4], vec![2, 0, 2, 1], vec![1.0, 5.0, 2.0, 0.0]).unwrap();
    let table = Table::from_sparse(matrix).unwrap();
    assert_eq!(cells(&schema(&table), &table).unwrap(), [5.0, 0.0, 0.0, 0.0, 3.0, 0.0]);
    let (zeros_missing, _) =
        Schema::learn(&table, &SchemaOptions { missing: Some(0.0), ..Default::default() }).unwrap();
    assert_eq!(cells(&zeros_missing, &table).unwrap(), [5.0, -1.0, -1.0, -1.0, 3.0, -1.0]);

    assert!(SparseRows::new(3, vec![0, 1], vec![3], vec![1.0]).is_err());
    assert!(SparseRows::new(3, vec![0, 2], vec![0], vec![1.0]).is_err());
    assert!(SparseRows::new(3, vec![1, 0], vec![0], vec![1.0]).is_err());
}

#[test]
fn classes_keep_their_type_and_sort_by_value() {
    let labels = Column::new(vec![10, -1, 2, 10]);
    let classes = Classes::of(&labels).unwrap();
    assert_eq!(classes, Classes::Integer(vec![-1, 2, 10]));
    assert_eq!(classes.encode(&labels).unwrap(), [2.0, 0.0, 1.0, 2.0]);
    assert!(
        classes
            .encode(&vec![2, 3].into())
            .unwrap_err()
            .to_string()
            .starts_with("row 1: the label `3`")
    );
    assert_eq!(
        Classes::of(&vec![true, false].into()).unwrap(),
        Classes::Boolean(vec![false, true])
    );
    assert!(Classes::of(&vec![i64::MAX, i64::MAX - 1].into()).is_err());
}

#[test]
fn a_new_spelling_of_exactly_one_level_is_that_level() {
    let schema = schema(&named(&[("town", texts(&["Le Café", "ab", "AB"]))]));
    let new = texts(&[" LE\u{a0}CAFE\u{301}", "ab", "Ab"]);
    assert_eq!(cells(&schema, &named(&[("town", new)])).unwrap(), [1.0, 2.0, -1.0]);
}

#[test]
fn only_f32_columns_match_after_rounding_to_f32() {
    let (wide, narrow) = (vec![99_999_999.0, 1e8, 0.1], vec![99_999_999f32, 5.0, 0.1]);
    let table = named(&[("a", wide.clone().into()), ("b", narrow.clone().into())]);
    let options = SchemaOptions { missing: Some(99_999_999.0), ..Default::default() };
    let (schema, _) = Schema::learn(&table, &options).unwrap();
    assert_eq!(cells(&schema, &table).unwrap(), [-1.0, 1e8, 0.1, -1.0, 5.0, 0.1f32.into()]);

    let options = SchemaOptions { categorical: vec!["a".into()], ..options };
    let (schema, _) = Schema::learn(&named(&[("a", wide.into())]), &options).unwrap();
    assert_eq!(cells(&schema, &named(&[("a", vec![0.1f32].into())])).unwrap(), [0.0]);
}
