use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use gbt_io::{Columns, ReadOptions, from_arrow};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use crate::files::read_folder;
use crate::{assert_mentions, assert_refused, read_as, show};

fn batch(array: impl Array + 'static) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable([("x", Arc::new(array) as ArrayRef, true)]).unwrap()
}

/// A Parquet file with two rows to a group.
pub fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// An Arrow IPC file and an Arrow IPC stream.
fn ipc(batch: &RecordBatch, compression: Option<CompressionType>) -> [Vec<u8>; 2] {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let schema = batch.schema();
    let mut file = FileWriter::try_new_with_options(Vec::new(), &schema, options.clone()).unwrap();
    let mut stream = StreamWriter::try_new_with_options(Vec::new(), &schema, options).unwrap();
    for slice in [batch.slice(0, 1), batch.slice(1, batch.num_rows() - 1)] {
        file.write(&slice).unwrap();
        stream.write(&slice).unwrap();
    }
    [file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

#[test]
fn arrow_and_parquet_give_the_same_columns() {
    let texts = || vec![Some("NA"), None, Some("b")];
    let counts = |unit: i64| vec![Some(-unit), None, Some(1_700_000_000 * unit)];
    let decimals = Decimal128Array::from(vec![Some(115), None, Some(10i128.pow(22))]);
    let keys = Int8Array::from(vec![Some(1), None, Some(0)]);
    let time = "Time -1|_|1700000000";
    for (batch, expected) in [
        (batch(Int8Array::from(vec![Some(-1), None, Some(2)])), "Integer -1|_|2"),
        (batch(UInt64Array::from(vec![1 << 40, 0, 1])), "Integer 1099511627776|0|1"),
        (batch(Float32Array::from(vec![Some(0.5), None, Some(f32::NAN)])), "Single 0.5|_|_"),
        (batch(BooleanArray::from(vec![Some(true), None, Some(false)])), "Boolean true|_|false"),
        (batch(NullArray::new(3)), "Float _|_|_"),
        (
            batch(decimals.with_precision_and_scale(30, 2).unwrap()),
            "Float 1.15|_|100000000000000000000",
        ),
        (batch(Date32Array::from(vec![1, 0, -1])), "Time 86400|0|-86400"),
        (batch(TimestampSecondArray::from(counts(1))), time),
        (batch(TimestampMillisecondArray::from(counts(1000)).with_timezone("+09:00")), time),
        (batch(TimestampNanosecondArray::from(counts(1_000_000_000))), time),
        (batch(DurationMillisecondArray::from(vec![1500, 0, -500])), "Float 1.5|0|-0.5"),
        (batch(Time32MillisecondArray::from(vec![60_000, 0, 250])), "Float 60|0|0.25"),
        (batch(StringArray::from(texts())), "Text NA|_|b"),
        (batch(LargeStringArray::from(texts())), "Text NA|_|b"),
        (batch(StringViewArray::from(texts())), "Text NA|_|b"),
        (batch(DictionaryArray::<Int8Type>::from_iter(texts())), "Text NA|_|b"),
        (batch(DictionaryArray::<Int8Type>::from_iter([None::<&str>; 3])), "Text _|_|_"),
        (
            batch(DictionaryArray::new(keys, Arc::new(Int64Array::from(vec![10, 20])))),
            "Integer 20|_|10",
        ),
        (batch(BinaryArray::from(vec![&b"a"[..], b"\xff", b"\xfe"])), r"Text a|\xff|\xfe"),
    ] {
        let expected = [format!("x: {expected}")];
        let slices = [batch.slice(0, 1), batch.slice(1, 0), batch.slice(1, 2)];
        assert_eq!(show(&from_arrow(&batch.schema(), &slices, &Columns::All).unwrap()), expected);
        let compressions = [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)];
        let files = compressions.into_iter().flat_map(|compression| ipc(&batch, compression));
        for file in files.chain([parquet(&batch)]) {
            let frame = read_as("data", file, &ReadOptions::default()).unwrap();
            assert_eq!(show(&frame.table), expected);
        }
    }
}

#[test]
fn numbers_are_lent_and_read_with_their_nulls() {
    let numbers = Int32Array::from(vec![Some(0), Some(1), None, Some(3), Some(4)]);
    let buffer = numbers.values().inner().clone();
    let batches = [batch(numbers.slice(1, 4)), batch(numbers)];
    let table = from_arrow(&batches[0].schema(), &batches, &Columns::All).unwrap();
    drop(batches);
    assert_eq!(buffer.strong_count(), 3);
    let mut values = [0.0; 6];
    table.columns().unwrap()[0].values().read(1, &mut values);
    assert_eq!(format!("{values:?}"), "[NaN, 3.0, 4.0, 0.0, 1.0, NaN]");
}

#[test]
fn only_a_kept_nested_column_is_an_error() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]);
    let one: ArrayRef = Arc::new(Int32Array::from(vec![1]));
    let columns = [("tags", Arc::new(lists) as _), ("x", one.clone()), ("__index_level_0__", one)];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    assert_refused("a.parquet", parquet(&batch), &["a.parquet", "nested", "--ignore tags"]);
    assert_mentions(from_arrow(&batch.schema(), &[], &Columns::All).unwrap_err(), &["`tags`"]);
    let options =
        ReadOptions { columns: Columns::Except(vec!["tags".into()]), ..Default::default() };
    let frame = read_as("a.parquet", parquet(&batch), &options).unwrap();
    assert_eq!(show(&frame.table), ["x: Integer 1"]);
}

#[test]
fn the_types_of_a_folder_are_merged() {
    let integers = parquet(&batch(Int32Array::from(vec![1])));
    let floats = parquet(&batch(Float64Array::from(vec![0.5, 2.0])));
    let nulls = parquet(&batch(NullArray::new(1)));
    let texts = parquet(&batch(StringArray::from(vec!["a"])));
    let frame = read_folder(&[("1", &nulls), ("2", &integers), ("3", &floats)]).unwrap();
    assert_eq!(show(&frame.table), ["x: Float _|1|0.5|2"]);
    assert!(frame.origin.locate(3).ends_with("3, row 2"));
    let frame = read_folder(&[("1", &nulls), ("2", &texts)]).unwrap();
    assert_eq!(show(&frame.table), ["x: Text _|a"]);
    let error = read_folder(&[("1", &integers), ("2", &texts)]).unwrap_err();
    assert_mentions(error, &["`x` is Utf8, but is Int32"]);
}

#[test]
fn damaged_parquet_is_an_error_or_a_whole_table() {
    let whole = parquet(&batch(StringArray::from(vec![Some("a"), None, Some("b")])));
    assert_refused("data", &whole[..whole.len() - 1], &["not a whole Parquet file"]);
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x55;
        match read_as("a.parquet", damaged, &ReadOptions::default()) {
            Ok(frame) => assert!([0, 3].contains(&frame.table.rows()), "byte {at}"),
            Err(message) => assert_mentions(message, &["a.parquet"]),
        }
    }
}

#[test]
fn damaged_arrow_is_an_error_or_a_table() {
    let (folder, texts) = (tempfile::tempdir().unwrap(), StringArray::from(vec!["a"; 60]));
    let (path, batch) = (folder.path().join("a.arrow"), batch(texts));
    for whole in [None, Some(CompressionType::ZSTD)].into_iter().flat_map(|c| ipc(&batch, c)) {
        assert_refused("a.arrow", &whole[..whole.len() - 4], &["not a whole Arrow"]);
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 0x55;
            std::fs::write(&path, damaged).unwrap();
            if let Err(error) = gbt_io::read(&path, &ReadOptions::default()) {
                assert_mentions(error, &["a.arrow"]);
            }
        }
    }
}
