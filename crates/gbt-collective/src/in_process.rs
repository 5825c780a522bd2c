use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use crate::{Collective, Error, Op};

enum Message {
    Words(Op, Vec<u64>),
    Bytes(Vec<u8>),
    Abort,
}

/// A worker whose peers are threads of the same process. Dropping it makes it lost to them.
#[derive(Debug)]
pub struct InProcess {
    rank: usize,
    to: Vec<Sender<Message>>,
    from: Mutex<Vec<Receiver<Message>>>,
}

impl InProcess {
    /// The workers of one job, by rank.
    pub fn group(size: usize) -> Vec<Self> {
        let mut inboxes: Vec<Vec<_>> = (0..size).map(|_| Vec::new()).collect();
        let mut link = |receiver: usize| {
            let (to, from) = channel();
            inboxes[receiver].push(from);
            to
        };
        let outboxes: Vec<Vec<_>> = (0..size).map(|_| (0..size).map(&mut link).collect()).collect();
        let boxes = outboxes.into_iter().zip(inboxes).enumerate();
        boxes.map(|(rank, (to, from))| Self { rank, to, from: from.into() }).collect()
    }

    fn send(&self, message: impl Fn() -> Message) {
        // A worker that has gone is noticed when it is listened to.
        self.to.iter().for_each(|to| drop(to.send(message())));
    }

    fn exchange(&self, message: impl Fn() -> Message) -> Result<Vec<Message>, Error> {
        self.send(message);
        let from = self.from.lock().unwrap_or_else(PoisonError::into_inner);
        let heard: Vec<_> = from.iter().map(Receiver::recv).collect();
        if heard.iter().any(|message| matches!(message, Ok(Message::Abort))) {
            return Err(Error::Aborted);
        }
        let lost = |rank| Error::Lost(format!("worker {rank} has ended"));
        heard.into_iter().enumerate().map(|(rank, heard)| heard.map_err(|_| lost(rank))).collect()
    }
}

impl Collective for InProcess {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.to.len()
    }

    fn reduce(&self, words: &mut [u64], op: Op) -> Result<(), Error> {
        for (rank, message) in
            self.exchange(|| Message::Words(op, words.to_vec()))?.into_iter().enumerate()
        {
            match message {
                Message::Words(theirs, other) if theirs == op && other.len() == words.len() => {
                    if rank == 0 {
                        words.copy_from_slice(&other)
                    } else {
                        op.apply(words, &other)
                    }
                }
                _ => return Err(Error::OutOfStep),
            }
        }
        Ok(())
    }

    fn gather(&self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
        let bytes_of = |message| {
            if let Message::Bytes(bytes) = message { Ok(bytes) } else { Err(Error::OutOfStep) }
        };
        self.exchange(|| Message::Bytes(bytes.to_vec()))?.into_iter().map(bytes_of).collect()
    }

    fn abort(&self) {
        self.send(|| Message::Abort);
    }
}
