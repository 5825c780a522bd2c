use std::io::Write;

use gbt_io::{Error, Frame, MAX_LINE_BYTES, ReadOptions};

use crate::{assert_mentions, assert_refused, csv, csv_with, show};

const TEXT: &str = "a,b\n1,é\n";

pub fn read_folder(files: &[(&str, &[u8])]) -> Result<Frame, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    crate::stream::read_both_ways(folder.path(), &ReadOptions::default())
}

#[test]
fn compression_is_told_by_content() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(TEXT.as_bytes()).unwrap();
    for packed in [gzip.finish().unwrap(), zstd::encode_all(TEXT.as_bytes(), 1).unwrap()] {
        assert_eq!(csv(&packed), csv(TEXT));
        assert_refused("a.csv", &packed[..packed.len() - 3], &["a.csv", "decompressed"]);
    }
}

#[test]
fn text_is_decoded_by_its_mark_or_as_told() {
    let utf16: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encoding = |name: &str| ReadOptions { encoding: Some(name.into()), ..Default::default() };
    assert_eq!(csv([b"\xff\xfe", &utf16[..]].concat()), csv(TEXT));
    assert_eq!(csv_with(&utf16, &encoding("utf-16le")), csv(TEXT));
    assert_eq!(csv_with(b"a,b\n1,\xe9\n", &encoding("latin1")), csv(TEXT));
    assert_refused("a.csv", &utf16, &["--encoding utf-16le"]);
    assert_refused("a.csv", b"a,b\n1,\xe9\n", &["a.csv, line 2", "--encoding"]);
    assert_refused("a.xlsx", b"PK\x03\x04", &["save it as CSV"]);
}

#[test]
fn an_endless_line_is_refused() {
    let packed = zstd::encode_all(&vec![b'x'; MAX_LINE_BYTES + 1][..], 1).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, packed).unwrap();
    let error = gbt_io::read(file.path(), &ReadOptions::default()).unwrap_err();
    assert_mentions(error, &["line 1", "limit of 64 MiB"]);
}

#[test]
fn a_missing_file_keeps_the_system_error() {
    let error = gbt_io::read("no/such.csv".as_ref(), &ReadOptions::default()).unwrap_err();
    assert_mentions(&error, &["no/such.csv"]);
    assert!(
        matches!(error, Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_folder_reads_as_one_file() {
    let frame = read_folder(&[
        ("2.csv", b"c;b;a\n\n1.234;x;13/01/1970\n5;y;\n"),
        ("1.csv", b"a;b;c\n02/01/1970;007;0,5\n"),
        ("3.csv", b""),
        ("_SUCCESS", b"done"),
        (".1.csv.crc", b"\xff"),
    ])
    .unwrap();
    let whole = csv("a;b;c\n02/01/1970;007;0,5\n13/01/1970;x;1.234\n;y;5\n");
    assert_eq!(show(&frame.table), whole);
    assert!(frame.origin.locate(1).ends_with("2.csv, line 3"));
}

#[test]
fn the_files_of_a_folder_must_agree() {
    let refusal = |other| read_folder(&[("1.csv", b"a,b\n1,2\n"), other]).unwrap_err();
    assert_mentions(refusal(("2.csv", b"a,c\n1,2\n")), &["2.csv: it lacks the column `b`"]);
    assert_mentions(refusal(("2.svm", b"1 1:2\n")), &["1.csv", "one format"]);
    assert_mentions(read_folder(&[]).unwrap_err(), &["empty"]);
}
