use std::io::{Seek, SeekFrom, Write};

use gbt_kernel::paging::Paging;
use gbt_kernel::{Key, Limits, within};

use super::*;

impl Page for Vec<u8> {
    fn arrays(&self) -> Vec<&[u8]> {
        vec![self]
    }

    fn resize(&mut self, lengths: &[usize]) -> Vec<&mut [u8]> {
        self.resize(lengths[0], 0);
        vec![self]
    }
}

/// Noise, which is stored plain, and then a run, which is compressed.
fn page(number: usize) -> Vec<u8> {
    let noise = (0..70_000).map(|at| Key::new(number as u64).child(at).bits() as u8);
    noise.chain(std::iter::repeat_n(number as u8, 100_000 + number)).collect()
}

fn with_pages<T: Send>(
    folders: usize,
    read_ahead: bool,
    job: impl FnOnce(Pages<Vec<u8>>) -> T + Send,
) -> T {
    let mut paging = Paging::new(1 << 40, 2);
    (paging.resident, paging.read_ahead) = (400_000, read_ahead);
    paging.folders = vec![std::env::temp_dir(); folders];
    within(Limits { paging: Some(paging), ..Limits::default() }, || {
        job(Pages::of(12, page).unwrap())
    })
    .unwrap()
}

#[test]
fn pages_come_back_whole_from_any_number_of_folders() {
    for (folders, read_ahead) in [(1, false), (1, true), (3, true)] {
        with_pages(folders, read_ahead, |pages| {
            assert_eq!((pages.stored, pages.shards.count()), (10, folders));
            assert!((700_000..800_000).contains(&pages.stored_bytes()));
            let mut seen = [0; 2];
            let check =
                |seen: &mut usize, found: &Vec<u8>, at| *seen += usize::from(*found == page(at));
            pages.for_each(&mut seen, 0.., check).unwrap();
            pages
                .in_order(|at, found| {
                    check(&mut seen[0], found, at);
                    Ok(())
                })
                .unwrap();
            assert_eq!(seen[0] + seen[1], 24);
        });
    }
}

#[test]
fn a_damaged_or_shortened_page_is_an_error() {
    for (place, read_ahead) in [(100, true), (70_100, false)] {
        with_pages(1, read_ahead, |pages| {
            let (mut file, read) =
                (pages.shards.file(0), || pages.for_each(&mut [(); 2], 0.., |_, _, _| ()));
            file.set_len(pages.stored_bytes() / 2).unwrap();
            assert!(read().unwrap_err().to_string().contains("the cache in"));
            file.seek(SeekFrom::Start(place)).unwrap();
            file.write_all(b"damage").unwrap();
            let error = pages.in_order(|_, _| Ok(())).unwrap_err();
            assert!(error.to_string().contains("the page at byte 0 is damaged"), "{error}");
        });
    }
}

#[cfg(unix)]
#[test]
fn a_cache_file_has_no_name() {
    use std::os::unix::fs::MetadataExt;
    assert_eq!(with_pages(1, true, |pages| pages.shards.file(0).metadata().unwrap().nlink()), 0);
}
