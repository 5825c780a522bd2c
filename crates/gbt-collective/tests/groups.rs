//! Both kinds of group, on threads and on loopback.

use std::assert_matches;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Barrier;
use std::time::Duration;

use gbt_collective::{Collective, Error, InProcess, Listener, Op, Tcp};

const SECRET: &[u8] = b"thirty-two bytes of job's secret";
const PATIENT: Duration = Duration::from_secs(600);
const HASTY: Duration = Duration::from_secs(1);
/// More than a socket's buffers hold.
const MANY: usize = 1_500_001;

fn each<W: Send, T: Send>(workers: Vec<W>, work: impl Fn(W) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = workers.into_iter().map(|it| scope.spawn(|| work(it))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn listeners(size: usize) -> (Vec<(usize, Listener)>, Vec<SocketAddr>) {
    let all: Vec<_> = (0..size).map(|rank| (rank, Listener::bind("127.0.0.1").unwrap())).collect();
    let addresses = all.iter().map(|(_, it)| it.address().unwrap()).collect();
    (all, addresses)
}

fn ring(size: usize, timeout: Duration) -> Vec<Tcp> {
    let (all, addresses) = listeners(size);
    each(all, |(rank, it)| it.join(rank, &addresses, SECRET, timeout).unwrap())
}

fn both(size: usize) -> [Vec<Box<dyn Collective>>; 2] {
    fn boxed(group: Vec<impl Collective + 'static>) -> Vec<Box<dyn Collective>> {
        group.into_iter().map(|it| Box::new(it) as _).collect()
    }
    [boxed(InProcess::group(size)), boxed(ring(size, PATIENT))]
}

fn word(rank: usize, at: usize) -> u64 {
    ((rank + 1) as u64 * (at + 7) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[test]
fn every_worker_gets_what_one_would_compute() {
    for (size, group) in [1, 2, 3, 5].into_iter().flat_map(|n| both(n).map(|it| (n, it))) {
        each(group, |worker| {
            for count in [0, 1, 4, 1024, 1025, 4097, 700_001] {
                let reduced = |op, word: &dyn Fn(usize, usize) -> u64| {
                    let mut words: Vec<_> = (0..count).map(|at| word(worker.rank(), at)).collect();
                    worker.reduce(&mut words, op).unwrap();
                    words.into_iter()
                };
                let all = |at| (0..size).map(move |rank| word(rank, at));
                let sums = (0..count).map(|at| all(at).fold(0, u64::wrapping_add));
                assert!(reduced(Op::Add, &word).eq(sums));
                assert!(reduced(Op::Max, &word).eq((0..count).flat_map(|at| all(at).max())));
                let halves = |rank: usize, at: usize| (rank as f64 / 2.0 - at as f64).to_bits();
                let sum = |at| (size * (size - 1)) as f64 / 4.0 - (size * at) as f64;
                assert!(
                    reduced(Op::AddFloats, &halves).map(f64::from_bits).eq((0..count).map(sum))
                );
            }
            for unit in [0, 3, 800_001] {
                let bytes = |rank: usize| -> Vec<u8> {
                    (0..rank * unit).map(|at| (word(rank, at) >> 56) as u8).collect()
                };
                let gathered = worker.gather(&bytes(worker.rank())).unwrap();
                assert!(gathered.into_iter().eq((0..size).map(bytes)));
            }
        });
    }
}

#[test]
fn traffic_does_not_grow_with_the_workers() {
    for size in [2, 4, 16] {
        for sent in each(ring(size, PATIENT), |worker| {
            worker.reduce(&mut vec![1; 100_000], Op::Add).unwrap();
            worker.bytes_sent()
        }) {
            assert!((800_000..1_600_000).contains(&sent), "{sent} bytes among {size}");
        }
    }
}

/// What the others get from summing `count` words while worker 1 does `odd`. All stay to the end.
fn beside(
    group: Vec<Box<dyn Collective>>,
    count: usize,
    odd: impl Fn(&mut Option<Box<dyn Collective>>) + Sync,
) -> Vec<Error> {
    let end = Barrier::new(group.len());
    let results = each(group, |worker| {
        let (is_odd, mut worker) = (worker.rank() == 1, Some(worker));
        let result = match &worker {
            Some(worker) if !is_odd => Some(worker.reduce(&mut vec![1; count], Op::Add)),
            _ => None,
        };
        if is_odd {
            odd(&mut worker);
        }
        end.wait();
        result
    });
    results.into_iter().flatten().map(Result::unwrap_err).collect()
}

#[test]
fn an_abort_a_loss_or_another_call_reaches_every_worker() {
    for (size, count) in [(2, 1), (2, MANY), (4, 1), (4, MANY)] {
        for group in both(size) {
            let errors = beside(group, count, |odd| odd.as_ref().unwrap().abort());
            assert!(errors.iter().all(|it| matches!(it, Error::Aborted)), "{errors:?}");
        }
        for group in both(size) {
            let errors = beside(group, count, |odd| *odd = None);
            assert!(errors.iter().all(|it| matches!(it, Error::Lost(_))), "{errors:?}");
        }
        for (way, group) in (0..3).flat_map(|way| both(size).map(|it| (way, it))) {
            let errors = beside(group, count, |odd| {
                let odd = odd.as_ref().unwrap();
                _ = match way {
                    0 => odd.reduce(&mut vec![1; count + 1], Op::Add),
                    1 => odd.reduce(&mut vec![1; count], Op::Max),
                    _ => odd.gather(&vec![1; 8 * count]).map(drop),
                };
            });
            assert!(errors.iter().all(|it| matches!(it, Error::OutOfStep)), "{errors:?}");
        }
    }
}

#[test]
fn a_stalled_worker_is_lost_after_the_timeout() {
    for count in [1, MANY] {
        let group = ring(3, HASTY).into_iter().map(|it| Box::new(it) as _).collect();
        let errors = beside(group, count, |_| {});
        assert!(errors.iter().all(|it| matches!(it, Error::Lost(_))), "{errors:?}");
        assert!(errors.iter().any(|it| it.to_string().contains("silent for 1s")), "{errors:?}");
    }
}

#[test]
fn stray_connections_neither_join_nor_hinder() {
    let (all, addresses) = listeners(2);
    let stray = |bytes: &[u8]| {
        let mut stream = TcpStream::connect(addresses[0]).unwrap();
        stream.write_all(bytes).unwrap();
        stream
    };
    let _open = [&b""[..], b"GET / HTTP/1.1\r\n\r\n", &[255; 5000]].map(stray);
    drop(stray(b"bye"));
    let mut guesser = stray(&[0; 64]);
    let sums = each(all, |(rank, it)| {
        let mut words = [20 + rank as u64];
        it.join(rank, &addresses, SECRET, PATIENT).unwrap().reduce(&mut words, Op::Add).unwrap();
        words[0]
    });
    assert_eq!(sums, [41, 41]);
    // It got a challenge, and no proof.
    assert_eq!(guesser.read_to_end(&mut Vec::new()).unwrap(), 32);
}

#[test]
fn a_worker_with_another_secret_is_refused() {
    let (all, addresses) = listeners(2);
    let secrets = [SECRET, b"another job's"];
    for joined in each(all, |(rank, it)| it.join(rank, &addresses, secrets[rank], HASTY)) {
        assert_matches!(joined, Err(Error::Lost(_)));
    }
}

/// Joins two workers through a relay in front of the second, which may change the bytes that it
/// passes to it. Returns what the second gets from a sum, and those bytes.
fn relayed(change: impl Fn(usize, &mut u8) + Sync) -> (Result<(), Error>, Vec<u8>) {
    let ((all, mut addresses), relay) = (listeners(2), TcpListener::bind("127.0.0.1:0").unwrap());
    let hidden = std::mem::replace(&mut addresses[1], relay.local_addr().unwrap());
    std::thread::scope(|scope| {
        let passed = scope.spawn(|| {
            let (mut near, mut far) =
                (relay.accept().unwrap().0, TcpStream::connect(hidden).unwrap());
            let (mut back, mut forth) = (near.try_clone().unwrap(), far.try_clone().unwrap());
            scope.spawn(move || std::io::copy(&mut forth, &mut back));
            let (mut passed, mut byte) = (Vec::new(), [0]);
            while near.read_exact(&mut byte).is_ok() {
                change(passed.len(), &mut byte[0]);
                passed.push(byte[0]);
                _ = far.write_all(&byte);
            }
            passed
        });
        let mut results = each(all, |(rank, it)| {
            it.join(rank, &addresses, SECRET, PATIENT)?.reduce(&mut [1], Op::Add)
        });
        (results.remove(1), passed.join().unwrap())
    })
}

#[test]
fn the_secret_stays_off_the_wire_and_no_proof_is_used_twice() {
    let [(result, first), (_, second)] = [(); 2].map(|()| relayed(|_, _| {}));
    result.unwrap();
    assert!(!first.windows(8).any(|part| SECRET.windows(8).any(|it| it == part)));
    assert!(first[32..64] != second[32..64] && first[64..] == second[64..]);
}

#[test]
fn a_frame_that_claims_a_huge_length_is_refused() {
    // The handshake is 64 bytes, and the length is the header's third word.
    let (result, _) = relayed(|at, byte| *byte |= if (80..88).contains(&at) { 127 } else { 0 });
    assert_matches!(result, Err(Error::OutOfStep));
}
