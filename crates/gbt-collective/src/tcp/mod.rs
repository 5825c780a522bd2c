//! Workers in a ring of TCP connections. Each sends only to the next and hears only the one before.

mod handshake;
mod link;

use std::io;
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytemuck::{cast_slice, cast_slice_mut};

pub use self::handshake::Listener;
use self::link::{Call, FRAME_BYTES, Link};
use crate::{Collective, Error, Op};

const FRAME_WORDS: usize = FRAME_BYTES / 8;
/// A sum goes round whole, in half the steps, if a worker then sends no more words than this.
const WHOLE_WORDS: usize = 4096;
/// The most bytes that one worker may give to a gather.
const MOST_GATHERED: u64 = 2 << 30;

/// A worker whose peers are reached over TCP, from [`Listener::join`].
///
/// To sum `n` bytes it sends under `2n`, however many workers there are, or 32 KiB if that is more.
/// Peers prove the job's secret when they connect. What follows is neither encrypted nor signed.
#[derive(Debug)]
pub struct Tcp {
    rank: usize,
    size: usize,
    link: Mutex<Link>,
}

impl Tcp {
    /// A worker whose connections, from the one before it and to the next, are trusted already.
    /// It is public only for fuzzing.
    #[doc(hidden)]
    pub fn over(
        rank: usize,
        size: usize,
        streams: [TcpStream; 2],
        timeout: Duration,
    ) -> io::Result<Self> {
        let link = Link::new(streams, (rank + size - 1) % size, timeout)?.into();
        Ok(Self { rank, size, link })
    }

    /// The bytes that this worker has sent since it joined.
    pub fn bytes_sent(&self) -> u64 {
        self.link().bytes_sent()
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The rank that is `steps` before this one, for up to a full turn.
    fn before(&self, steps: usize) -> usize {
        (self.rank + self.size - steps) % self.size
    }

    /// Each worker passes on what it hears, with its own words added.
    fn reduce_whole(&self, link: &mut Link, call: Call, op: Op, words: &mut [u64]) -> Step {
        let mut heard = vec![0; words.len()];
        link.pass(call, cast_slice(words), cast_slice_mut(&mut heard))?;
        for _ in 2..self.size {
            let mut sum = heard.clone();
            op.apply(&mut sum, words);
            link.pass(call, cast_slice(&sum), cast_slice_mut(&mut heard))?;
        }
        op.apply(words, &heard);
        Ok(())
    }

    /// Each of `size` parts is summed on one turn of the ring, and handed out on another.
    fn reduce_in_parts(&self, link: &mut Link, call: Call, op: Op, words: &mut [u64]) -> Step {
        let (count, each) = (words.len(), words.len().div_ceil(self.size));
        let part = |at: usize| (at * each).min(count)..((at + 1) * each).min(count);
        let mut room = vec![0; each];
        for step in 0..2 * (self.size - 1) {
            let [sent, due] = [step, step + 1].map(|steps| part(self.before(steps % self.size)));
            let heard = &mut room[..due.len()];
            link.pass(call, cast_slice(&words[sent]), cast_slice_mut(heard))?;
            if step < self.size - 1 {
                op.apply(&mut words[due], heard);
            } else {
                words[due].copy_from_slice(heard);
            }
        }
        Ok(())
    }

    /// Every worker's bytes, which have these `lengths`. Memory is taken as they come, and not on a
    /// peer's word.
    fn hand_round(
        &self,
        link: &mut Link,
        ours: &[u8],
        lengths: &[usize],
    ) -> Result<Vec<Vec<u8>>, Error> {
        let (mut parts, longest) =
            (vec![Vec::new(); self.size], lengths.iter().copied().max().unwrap_or(0));
        parts[self.rank].extend_from_slice(ours);
        for start in (0..longest).step_by(FRAME_BYTES) {
            let frame =
                |rank: usize| start.min(lengths[rank])..(start + FRAME_BYTES).min(lengths[rank]);
            for step in 1..self.size {
                let (sent, due) = (self.before(step - 1), self.before(step));
                let mut part = std::mem::take(&mut parts[due]);
                part.resize(frame(due).end, 0);
                link.pass(Call::GATHER, &parts[sent][frame(sent)], &mut part[frame(due)])?;
                parts[due] = part;
            }
        }
        Ok(parts)
    }
}

type Step = Result<(), Error>;

impl Collective for Tcp {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn reduce(&self, words: &mut [u64], op: Op) -> Step {
        let (link, call) = (&mut *self.link(), Call::reduce(op, words.len()));
        match self.size {
            1 => Ok(()),
            size if words.len() * (size - 1) <= WHOLE_WORDS => {
                self.reduce_whole(link, call, op, words)
            }
            // For two workers the whole is no more to send than the parts.
            2 => words
                .chunks_mut(FRAME_WORDS)
                .try_for_each(|block| self.reduce_whole(link, call, op, block)),
            size => words
                .chunks_mut(size * FRAME_WORDS)
                .try_for_each(|block| self.reduce_in_parts(link, call, op, block)),
        }
    }

    fn gather(&self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
        let link = &mut *self.link();
        let lengths =
            self.hand_round(link, &(bytes.len() as u64).to_le_bytes(), &vec![8; self.size])?;
        let read = |length: &Vec<u8>| match u64::from_le(bytemuck::pod_read_unaligned(length)) {
            length @ ..=MOST_GATHERED => Ok(length as usize),
            length => Err(Error::TooLarge(length)),
        };
        self.hand_round(link, bytes, &lengths.iter().map(read).collect::<Result<Vec<_>, _>>()?)
    }

    fn abort(&self) {
        self.link().end(Error::Aborted);
    }
}
