//! The frames between workers, over pairs of sockets that have no address.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::thread::scope;
use std::time::Duration;

use gbt_collective::{Collective, Error, Op, Tcp};
use gbt_kernel::Key;

use crate::choices::Choices;

#[derive(Clone)]
enum Call {
    Reduce(Op, usize),
    /// Each worker's number of bytes.
    Gather(Vec<usize>),
}

/// A ring gives the plain answers. What its first worker heard is then damaged and played to it
/// again: it must miss no cut, and after a failure always fail alike.
pub fn check(input: &[u8]) {
    let choices = &mut Choices(input);
    let size = 2 + choices.below(4);
    let calls: Vec<_> = (0..=choices.below(3)).map(|_| Call::choose(choices, size)).collect();
    let mut heard = run_ring(size, &calls);
    let whole = heard.len();
    while !choices.0.is_empty() && !heard.is_empty() {
        let at = choices.below(heard.len());
        match choices.below(5) {
            0 => heard[at] = choices.byte(),
            1 => heard.truncate(at),
            2 => heard.insert(at, choices.byte()),
            3 => _ = heard.remove(at),
            _ => {
                let word = choices.pick(&[0, 1, 1 << 20, 2 << 30, (2 << 30) + 1, u64::MAX]);
                heard[at..].iter_mut().zip(word.to_ne_bytes()).for_each(|(to, byte)| *to = byte);
            }
        }
    }
    let ([mut feed, previous], [next, mut drain]) = (wire(), wire());
    let is_short = heard.len() < whole;
    scope(|scope| {
        scope.spawn(move || feed.write_all(&heard));
        scope.spawn(move || std::io::copy(&mut drain, &mut std::io::sink()));
        let (worker, mut failure) = (worker(0, size, [previous, next]), None);
        for call in &calls {
            let error = call.make(&worker).err().map(|error| error.to_string());
            assert!(failure.is_none() || error == failure, "{failure:?}, then {error:?}");
            // Every worker sees a length past the limit, so that leaves the ring in step.
            failure = error.filter(|error| !error.contains("past the limit"));
        }
        let has_fixed_length = calls.iter().all(|call| matches!(call, Call::Reduce(..)));
        assert!(failure.is_some() || !(is_short && has_fixed_length));
    });
}

/// The bytes that reach the first worker.
fn run_ring(size: usize, calls: &[Call]) -> Vec<u8> {
    let [mut relay, mut previous] = wire();
    scope(|scope| {
        for rank in 0..size {
            let [next, after] = wire();
            let worker = worker(rank, size, [std::mem::replace(&mut previous, after), next]);
            scope.spawn(move || {
                calls
                    .iter()
                    .for_each(|call| assert!(call.make(&worker).unwrap() == call.answer(size)));
            });
        }
        let (mut heard, mut block) = (Vec::new(), vec![0; 1 << 16]);
        while let Ok(count @ 1..) = previous.read(&mut block) {
            heard.extend_from_slice(&block[..count]);
            relay.write_all(&block[..count]).unwrap();
        }
        heard
    })
}

impl Call {
    fn choose(choices: &mut Choices<'_>, size: usize) -> Self {
        // Around the lengths at which a sum goes in parts, and a gather in several frames.
        let length = |choices: &mut Choices<'_>, long: usize| match choices.byte() {
            255 => long - 2 + choices.below(5),
            step @ 240.. => 4096 / (size - 1) + usize::from(step) - 244,
            short => usize::from(short % 12),
        };
        match choices.pick(&[None, Some(Op::Add), Some(Op::AddFloats), Some(Op::Max)]) {
            Some(op) => Self::Reduce(op, length(choices, 1 << 17)),
            None => Self::Gather((0..size).map(|_| length(choices, 1 << 20)).collect()),
        }
    }

    fn make(&self, worker: &Tcp) -> Result<Vec<Vec<u8>>, Error> {
        match self {
            Self::Gather(lengths) => worker.gather(&bytes(worker.rank(), lengths[worker.rank()])),
            &Self::Reduce(op, length) => {
                let mut sums = words(worker.rank(), length);
                worker.reduce(&mut sums, op).map(|()| vec![bytemuck::cast_slice(&sums).to_vec()])
            }
        }
    }

    fn answer(&self, size: usize) -> Vec<Vec<u8>> {
        match self {
            Self::Gather(lengths) => (0..size).map(|rank| bytes(rank, lengths[rank])).collect(),
            &Self::Reduce(op, length) => {
                let mut sums = words(0, length);
                (1..size).for_each(|rank| op.apply(&mut sums, &words(rank, length)));
                vec![bytemuck::cast_slice(&sums).to_vec()]
            }
        }
    }
}

/// Small whole `f64`s, which every operation takes.
fn words(rank: usize, length: usize) -> Vec<u64> {
    let cycle = [0; 13].map({
        let mut key = Key::new(rank as u64);
        move |_| {
            key = key.child(0);
            (key.below(1000) as f64).to_bits()
        }
    });
    cycle.repeat(length / cycle.len() + 1)[..length].to_vec()
}

fn bytes(rank: usize, length: usize) -> Vec<u8> {
    bytemuck::cast_slice(&words(rank, length / 8 + 1))[..length].to_vec()
}

fn wire() -> [TcpStream; 2] {
    <[_; 2]>::from(UnixStream::pair().unwrap()).map(|end| OwnedFd::from(end).into())
}

fn worker(rank: usize, size: usize, streams: [TcpStream; 2]) -> Tcp {
    Tcp::over(rank, size, streams, Duration::from_secs(3600)).unwrap()
}
