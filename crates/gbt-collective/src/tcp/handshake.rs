//! Forming the ring. Each worker calls the next, and both prove the secret without sending it:
//!
//! ```text
//! answerer → caller    a                      random
//! caller → answerer    b, HMAC(CALLER, a, b)  random, and HMAC-SHA-256 keyed by the secret
//! answerer → caller    HMAC(ANSWERER, a, b)
//! ```
//!
//! A proof also covers the caller's rank and every address, so it is good for one place in one ring.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Tcp;
use crate::Error;

type Nonce = [u8; 32];

/// Words travel in the machine's own byte order, so peers must share that as well as the version.
const PROTOCOL: [u8; 4] = 1u32.to_ne_bytes();
const CALLER: u8 = 0;
const ANSWERER: u8 = 1;
/// Past this many unproven connections the oldest is dropped. A true peer then calls again.
const MOST_UNPROVEN: usize = 128;
const PAUSE: Duration = Duration::from_millis(1);

/// A worker that has an address, and has yet to learn the others'.
#[derive(Debug)]
pub struct Listener(TcpListener);

impl Listener {
    /// Listens on a free port of `host`, a name or an IP address, and on no other address.
    ///
    /// # Errors
    ///
    /// Fails if `host` is not this machine's.
    pub fn bind(host: &str) -> io::Result<Self> {
        let listener = TcpListener::bind((host, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self(listener))
    }

    /// Where the others can reach it.
    ///
    /// # Errors
    ///
    /// Fails if the system cannot tell.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Joins the workers at `addresses` as the one at position `rank`, and stops listening. All must
    /// give the same addresses and `secret`. Neither this nor any later call waits longer than
    /// `timeout` to hear from a peer.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Lost`] if a neighbour cannot be reached or does not prove the secret in
    /// time, and with [`Error::OutOfStep`] if there is no such rank.
    pub fn join(
        self,
        rank: usize,
        addresses: &[SocketAddr],
        secret: &[u8],
        timeout: Duration,
    ) -> Result<Tcp, Error> {
        let size = addresses.len();
        if rank >= size {
            return Err(Error::OutOfStep);
        }
        let (previous, next) = ((rank + size - 1) % size, (rank + 1) % size);
        let key = Hmac::new_from_slice(secret).map_err(|error| Error::Lost(error.to_string()))?;
        let key = key.chain_update(PROTOCOL).chain_update(format!("{addresses:?}"));
        let meeting = Meeting { key, began: Instant::now(), timeout, is_off: false.into() };
        let (answered, called) = std::thread::scope(|scope| {
            let answered = scope.spawn(|| meeting.answer(&self.0, previous));
            let called = meeting.call(addresses[next], rank);
            meeting.is_off.store(called.is_err(), Relaxed);
            (answered.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), called)
        });
        let lost = |rank: usize| {
            let address = addresses[rank];
            move |error| Error::Lost(format!("worker {rank} at {address} did not join ({error})"))
        };
        let called = called.map_err(lost(next))?;
        let worker =
            answered.and_then(|answered| Tcp::over(rank, size, [answered, called], timeout));
        worker.map_err(lost(previous))
    }
}

struct Meeting {
    key: Hmac<Sha256>,
    began: Instant,
    timeout: Duration,
    is_off: AtomicBool,
}

/// A connection that has been challenged.
struct Unproven {
    stream: TcpStream,
    challenge: Nonce,
    reply: [Nonce; 2],
    heard: usize,
}

impl Meeting {
    fn time_left(&self) -> io::Result<Duration> {
        let left = self.timeout.saturating_sub(self.began.elapsed());
        if left.is_zero() || self.is_off.load(Relaxed) {
            let message = format!("no proof of the job's secret came in {:?}", self.timeout);
            return Err(io::Error::new(ErrorKind::TimedOut, message));
        }
        Ok(left)
    }

    fn proof(&self, side: u8, caller: usize, nonces: [Nonce; 2]) -> Hmac<Sha256> {
        let key = self.key.clone().chain_update([side]);
        key.chain_update((caller as u64).to_le_bytes()).chain_update(nonces.as_flattened())
    }

    fn call(&self, address: SocketAddr, rank: usize) -> io::Result<TcpStream> {
        loop {
            // It listened before it gave out its address, so a refusal is final.
            let mut stream = TcpStream::connect_timeout(&address, self.time_left()?)?;
            stream.set_nodelay(true)?;
            stream.set_read_timeout(Some(self.time_left()?))?;
            if let Ok(true) = self.prove(&mut stream, rank, nonce()?) {
                return Ok(stream);
            }
            std::thread::sleep(20 * PAUSE);
        }
    }

    /// Whether the answerer proves the secret in return.
    fn prove(&self, stream: &mut TcpStream, rank: usize, ours: Nonce) -> io::Result<bool> {
        let [mut theirs, mut answer] = [Nonce::default(); 2];
        stream.read_exact(&mut theirs)?;
        let proof = self.proof(CALLER, rank, [theirs, ours]).finalize().into_bytes();
        stream.write_all(&[&ours[..], &proof[..]].concat())?;
        stream.read_exact(&mut answer)?;
        Ok(self.proof(ANSWERER, rank, [theirs, ours]).verify_slice(&answer).is_ok())
    }

    /// It waits on no one connection, so a silent one delays nothing.
    fn answer(&self, listener: &TcpListener, caller: usize) -> io::Result<TcpStream> {
        let mut waiting = VecDeque::new();
        loop {
            self.time_left()?;
            match listener.accept() {
                Ok((stream, _)) => waiting.extend(Unproven::challenge(stream, nonce()?)),
                Err(_) => std::thread::sleep(PAUSE),
            }
            for _ in 0..waiting.len() {
                let Some(mut one) = waiting.pop_front() else { break };
                match self.examine(&mut one, caller) {
                    Ok(true) => return Ok(one.stream),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => waiting.push_back(one),
                    _ => {}
                }
            }
            waiting.drain(..waiting.len().saturating_sub(MOST_UNPROVEN));
        }
    }

    /// Whether it has proved the secret, in which case it gets our proof.
    fn examine(&self, one: &mut Unproven, caller: usize) -> io::Result<bool> {
        while one.heard < size_of_val(&one.reply) {
            match one.stream.read(&mut one.reply.as_flattened_mut()[one.heard..])? {
                0 => return Ok(false),
                count => one.heard += count,
            }
        }
        let (nonces, proof) = ([one.challenge, one.reply[0]], one.reply[1]);
        if self.proof(CALLER, caller, nonces).verify_slice(&proof).is_err() {
            return Ok(false);
        }
        let ours = self.proof(ANSWERER, caller, nonces).finalize().into_bytes();
        Ok(one.stream.write_all(&ours).is_ok())
    }
}

impl Unproven {
    fn challenge(mut stream: TcpStream, challenge: Nonce) -> Option<Self> {
        stream.set_nonblocking(true).and_then(|()| stream.write_all(&challenge)).ok()?;
        Some(Self { stream, challenge, reply: Default::default(), heard: 0 })
    }
}

fn nonce() -> io::Result<Nonce> {
    let mut nonce = Nonce::default();
    getrandom::fill(&mut nonce)?;
    Ok(nonce)
}
