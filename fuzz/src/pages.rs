//! Pages of bins and of sorted values, on their way to cache files and back.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use gbt_core::table::{Schema, SchemaOptions};
use gbt_core::{Column, Paging, Table};
use gbt_data::{BinColumn, Error, PagedMatrix, SortedBlocks};
use gbt_kernel::{Limits, within};

use crate::choices::Choices;

/// CRC-32's polynomial. Adding it anywhere within a section leaves the checksum as it was.
const POLYNOMIAL: [u8; 5] = [0x41, 0x06, 0x71, 0xdb, 0x01];

/// Reads every page, and gives its content if asked to.
type Reader = Box<dyn Fn(bool) -> Result<Vec<u8>, Error> + Send>;

/// Pages from disk equal those in memory. A changed byte is an error or, in padding, changes
/// nothing. Damage that the checksum cannot see still causes no panic in reading.
pub fn check(input: &[u8]) {
    let (choices, folder) = (&mut Choices(input), tempfile::tempdir().unwrap());
    let (rows, max_bin) = (1 + choices.below(500), choices.pick(&[256, 2, 7, 1000]));
    let columns = (0..=choices.below(8)).map(|_| Column::new(choices.numbers(rows)));
    let table = Table::from_columns(columns).unwrap();
    let (schema, _) = Schema::learn(&table, &SchemaOptions::default()).unwrap();
    let mut paging = Paging::new(1 << 40, 1);
    paging.folders = vec![folder.path().into(); 1 + choices.below(2)];
    (paging.compress, paging.read_ahead) = (!choices.flag(), choices.flag());
    let (block_rows, is_sorted) = (64 << choices.below(4), choices.flag());
    let make = |resident: usize| {
        let mut paging = paging.clone();
        paging.resident = resident;
        let job = || match is_sorted {
            true => sorted(SortedBlocks::new(&schema, &table, block_rows).unwrap()),
            false => binned(PagedMatrix::new(&schema, &table, max_bin).unwrap(), rows),
        };
        within(Limits { paging: Some(paging), ..Limits::default() }, job).unwrap()
    };
    let (expected, read) = (make(1 << 30)(true).unwrap(), make(choices.pick(&[0, 3000])));
    assert!(read(true).unwrap() == expected);

    let files = cache_files(folder.path());
    let Some(file) = files.get(choices.below(2)).or(files.first()) else { return };
    let length = file.metadata().unwrap().len() as usize;
    let place = |choices: &mut Choices<'_>| choices.below(length.max(1)) as u64;
    match choices.below(4) {
        0 => add(file, place(choices), &[choices.byte()]),
        1 => file.set_len(place(choices)).unwrap(),
        _ => {
            while !choices.0.is_empty() {
                let bits = POLYNOMIAL.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                add(file, place(choices), &(bits << choices.below(8)).to_le_bytes()[..5]);
            }
            return drop(read(false));
        }
    }
    assert!(read(true).ok().is_none_or(|found| found == expected));
}

fn sorted(blocks: SortedBlocks) -> Reader {
    Box::new(move |looks| {
        let mut content = Vec::new();
        blocks.for_each(|_, block| {
            for at in (0..blocks.columns().len()).filter(|_| looks) {
                let (rows, values) = block.column(at);
                content.extend_from_slice(bytemuck::cast_slice(rows));
                content.extend_from_slice(bytemuck::cast_slice(values));
            }
        })?;
        Ok(content)
    })
}

fn binned(matrix: PagedMatrix, rows: usize) -> Reader {
    Box::new(move |looks| {
        let (mut content, step) = ([Vec::new()], matrix.block_rows());
        matrix.for_each(&mut content, (0..rows).step_by(step), |content, page, first| {
            let rows = step.min(rows - first);
            for feature in matrix.layout().features().iter().filter(|_| looks) {
                content.extend_from_slice(match page.column(feature) {
                    BinColumn::Bytes(bins) => &bins[..rows],
                    BinColumn::Words(bins) => bytemuck::cast_slice(&bins[..rows]),
                    BinColumn::Bits(bits) => &bits[..rows / 8],
                    BinColumn::Listed(rows, _) => bytemuck::cast_slice(rows),
                });
            }
        })?;
        Ok(content.concat())
    })
}

/// This process's files in `folder`. They have no names, so only Linux can open them again.
fn cache_files(folder: &Path) -> Vec<File> {
    let handles = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let mut paths: Vec<_> = handles.map(|handle| handle.path()).collect();
    paths.retain(|path| fs::read_link(path).is_ok_and(|file| file.starts_with(folder)));
    paths.iter().map(|path| File::options().read(true).write(true).open(path).unwrap()).collect()
}

/// Adds `bits` to the bytes at `place`, without carries.
fn add(file: &File, place: u64, bits: &[u8]) {
    let mut bytes = vec![0; bits.len()];
    if file.read_exact_at(&mut bytes, place).is_ok() {
        bytes.iter_mut().zip(bits).for_each(|(byte, bits)| *byte ^= bits);
        file.write_all_at(&bytes, place).unwrap();
    }
}
