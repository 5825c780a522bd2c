//! A worker's two connections, and the frames on them.
//!
//! Only reading finds faults. A worker that cannot be written to is one that the next cannot hear,
//! so word of it comes round the ring, with its true cause.

use std::io::{self, BufReader, ErrorKind, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use crate::{Error, Op};

/// The most that follows one header. A reader knows each frame's length, and refuses any other.
pub const FRAME_BYTES: usize = 1 << 20;

/// So much of a frame is copied, to go out in one write with its header.
const BYTES_WITH_HEADER: usize = 32 << 10;

/// The kind of call, its number of words, and the frame's number of bytes.
type Header = [u64; 3];

const ABORTED: Header = [u64::MAX, 0, 0];
const OUT_OF_STEP: Header = [u64::MAX, 1, 0];

/// What every worker must be doing at the same time.
#[derive(Clone, Copy)]
pub struct Call {
    kind: u64,
    words: u64,
}

impl Call {
    pub const GATHER: Self = Self { kind: 0, words: 0 };

    pub fn reduce(op: Op, words: usize) -> Self {
        Self { kind: 1 + op as u64, words: words as u64 }
    }

    fn header(self, payload: &[u8]) -> Header {
        [self.kind, self.words, payload.len() as u64]
    }
}

#[derive(Debug)]
pub struct Link {
    /// It does not block, except within `finish`.
    next: Option<TcpStream>,
    previous: Result<BufReader<TcpStream>, Error>,
    previous_rank: usize,
    timeout: Duration,
    bytes_sent: u64,
}

impl Link {
    pub fn new(
        [previous, next]: [TcpStream; 2],
        previous_rank: usize,
        timeout: Duration,
    ) -> io::Result<Self> {
        previous.set_nonblocking(false)?;
        previous.set_read_timeout(Some(timeout))?;
        next.set_write_timeout(Some(timeout))?;
        next.set_nonblocking(true)?;
        let (next, previous) = (Some(next), Ok(BufReader::new(previous)));
        Ok(Self { next, previous, previous_rank, timeout, bytes_sent: 0 })
    }

    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    /// Sends a frame to the next worker while it fills `due` from the one before. After a failure
    /// it always fails in the same way.
    pub fn pass(&mut self, call: Call, payload: &[u8], due: &mut [u8]) -> Result<(), Error> {
        self.previous.as_ref().map_err(Error::clone)?;
        let (header, next) = (call.header(payload), self.next.take());
        let (early, late) = payload.split_at(payload.len().min(BYTES_WITH_HEADER));
        let start = [bytemuck::bytes_of(&header), early].concat();
        let mut parts = [&start, late].map(IoSlice::new);
        let mut rest = &mut parts[..];
        self.bytes_sent += (size_of::<Header>() + payload.len()) as u64;
        let is_sent = match next.as_ref().map(|next| (next, write(next, &mut rest))) {
            // If every worker waited to write before it read, none would ever read.
            Some((next, Err(error))) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::scope(|scope| {
                    let writer = scope.spawn(|| finish(next, rest));
                    self.hear(call, due);
                    if matches!(self.previous, Err(Error::Lost(_))) {
                        _ = next.shutdown(Shutdown::Both);
                    }
                    matches!(writer.join(), Ok(Ok(())))
                })
            }
            written => {
                self.hear(call, due);
                matches!(written, Some((_, Ok(()))))
            }
        };
        self.next = next.filter(|_| is_sent);
        let heard = self.previous.as_ref().map(drop).map_err(Error::clone);
        heard.inspect_err(|error| self.end(error.clone()))
    }

    /// A failure closes the connection at once, which frees a writer at its other end.
    fn hear(&mut self, call: Call, due: &mut [u8]) {
        let (Ok(previous), rank) = (&mut self.previous, self.previous_rank) else { return };
        let lost = |error: io::Error| {
            Error::Lost(match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => format!(
                    "worker {rank}, or one that it waits for, has been silent for {:?}",
                    self.timeout
                ),
                _ => format!("worker {rank} has ended, or has lost another ({error})"),
            })
        };
        let mut header = Header::default();
        let heard = match previous.read_exact(bytemuck::bytes_of_mut(&mut header)) {
            Err(error) => Err(lost(error)),
            Ok(()) if header == call.header(due) => previous.read_exact(due).map_err(lost),
            Ok(()) if header == ABORTED => Err(Error::Aborted),
            Ok(()) => Err(Error::OutOfStep),
        };
        if let Err(error) = heard {
            self.previous = Err(error);
        }
    }

    /// Leaves the ring, and tells the next worker why. A loss needs no words.
    pub fn end(&mut self, cause: Error) {
        let last = match cause {
            Error::Aborted => Some(ABORTED),
            Error::OutOfStep => Some(OUT_OF_STEP),
            _ => None,
        };
        if self.previous.is_ok() {
            self.previous = Err(cause);
        }
        if let (Some(next), Some(header)) = (self.next.take(), last) {
            _ = finish(&next, &mut [IoSlice::new(bytemuck::bytes_of(&header))]);
        }
    }
}

/// Writes `parts`, and leaves in it what could not be written.
fn write(mut stream: &TcpStream, parts: &mut &mut [IoSlice<'_>]) -> io::Result<()> {
    while let Some(part) = parts.first() {
        // A vectored write to a closed connection raises SIGPIPE, which ends a process by default.
        match stream.write(part) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => IoSlice::advance_slices(parts, count),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Writes `parts`, waiting for room until the time-out.
fn finish(stream: &TcpStream, mut parts: &mut [IoSlice<'_>]) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    write(stream, &mut parts)?;
    stream.set_nonblocking(true)
}
