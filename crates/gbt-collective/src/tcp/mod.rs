//! Workers in a ring of TCP connections. Each sends only to the next and hears only the one before.

mod handshake;
mod link;

use std::sync::{Mutex, MutexGuard, PoisonError};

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

    /// Fills the other workers' `parts`, which have their lengths already.
    fn hand_round(&self, link: &mut Link, call: Call, parts: &mut [Vec<u8>]) -> Step {
        let longest = parts.iter().map(Vec::len).max().unwrap_or(0);
        for start in (0..longest).step_by(FRAME_BYTES) {
            let frame = |part: &[u8]| start.min(part.len())..(start + FRAME_BYTES).min(part.len());
            for step in 1..self.size {
                let mut due = std::mem::take(&mut parts[self.before(step)]);
                let (sent, range) = (&parts[self.before(step - 1)], frame(&due));
                link.pass(call, &sent[frame(sent)], &mut due[range])?;
                parts[self.before(step)] = due;
            }
        }
        Ok(())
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
        let mut lengths = vec![(bytes.len() as u64).to_le_bytes().to_vec(); self.size];
        self.hand_round(link, Call::GATHER, &mut lengths)?;
        let blank = |length: &Vec<u8>| match u64::from_le(bytemuck::pod_read_unaligned(length)) {
            length @ ..=MOST_GATHERED => Ok(vec![0; length as usize]),
            length => Err(Error::TooLarge(length)),
        };
        let mut parts = lengths.iter().map(blank).collect::<Result<Vec<_>, _>>()?;
        parts[self.rank].copy_from_slice(bytes);
        self.hand_round(link, Call::GATHER, &mut parts)?;
        Ok(parts)
    }

    fn abort(&self) {
        self.link().end(Error::Aborted);
    }
}
