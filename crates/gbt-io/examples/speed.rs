//! Times the reading of a file: whole, or as a stream with a budget in MiB.
//!
//!     cargo run --release -p gbt-io --example speed -- FILE [BUDGET]

use std::time::Instant;

use gbt_io::{Next, ReadOptions, Stream};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("name a file")?;
    let budget: Option<usize> = arguments.next().map(|text| text.parse()).transpose()?;
    let (options, start, mut rows) = (ReadOptions::default(), Instant::now(), 0);
    let report = |rows: usize| println!("{rows} rows in {:.3} s", start.elapsed().as_secs_f64());
    let Some(budget) = budget else {
        report(gbt_io::read(path.as_ref(), &options)?.table.rows());
        return Ok(());
    };
    let mut stream = Stream::open(path.as_ref(), &options, budget << 20)?;
    loop {
        match stream.next_batch()? {
            Next::Batch(frame) => rows += frame.table.rows(),
            Next::Restart => rows = 0,
            Next::End => break,
        }
    }
    report(rows);
    Ok(())
}
