use gbt_io::{Frame, ReadOptions};

use crate::{assert_refused, read_as, show_column};

fn read(name: &str, content: &str) -> Frame {
    read_as(name, content, &ReadOptions::default()).unwrap()
}

fn entries(frame: &Frame, row: usize) -> Vec<(u32, f64)> {
    let (matrix, mut values) = (frame.table.sparse().unwrap(), Vec::new());
    matrix.read_values(row..row + 1, &mut values);
    matrix.columns(row..row + 1).iter().copied().zip(values).collect()
}

#[test]
fn index_i_is_column_i() {
    let frame = read("data", "# made up\r\n0\r\n+1 qid:7 5:2 1:0.1 # 9:9\r\n\r\n-1\t0:-3e2");
    assert_eq!((frame.table.rows(), frame.table.width()), (3, 6));
    assert_eq!(entries(&frame, 0), []);
    assert_eq!(entries(&frame, 1), [(1, 0.1), (5, 2.0)]);
    assert_eq!(entries(&frame, 2), [(0, -300.0)]);
    assert_eq!(show_column(&frame.labels.unwrap()), "Integer 0|1|-1");
    assert!(frame.origin.locate(2).ends_with("data, line 5"));
}

#[test]
fn labels_can_be_real_or_absent() {
    assert_eq!(show_column(&read("a.txt", "0.5 1:1\n2 1:1\n").labels.unwrap()), "Float 0.5|2");
    let frame = read("a.txt", "1:1 2:3\n2:4\n");
    assert!(frame.labels.is_none());
    assert_eq!(entries(&frame, 1), [(2, 4.0)]);
}

#[test]
fn csv_with_times_is_not_libsvm() {
    assert!(read("a.txt", "n\tat\n1\t12:30\n").table.sparse().is_none());
}

#[test]
fn rows_keep_their_order_across_chunks() {
    let text: String = (0..200_000).map(|row| format!("{row} {}:{row}\n", row % 7)).collect();
    let frame = read("a.svm", &text);
    assert!((0..200_000).all(|row| entries(&frame, row) == [(row as u32 % 7, row as f64)]));
    assert_refused("a.svm", text + "1 x\n", &["a.svm, line 200001", "`x`"]);
}

#[test]
fn bad_lines_are_refused() {
    for (line, part) in [
        ("1 50000000:1", "below 50000000"),
        ("1 99999999999999999999999:1", "below 50000000"),
        ("1 -1:1", "`-1:1`"),
        ("1 2:x", "`2:x`"),
        ("1 :2", "`:2`"),
        ("1 2:1 3:1 2:1", "index 2 appears twice"),
        ("1,2 3:1", "label `1,2`"),
        ("3:1", "no label"),
    ] {
        assert_refused("a.svm", format!("0 1:1\n{line}\n"), &["a.svm, line 2", part]);
    }
}
