//! The request-and-reply workload of bench/kernel.cpp, for other simulators.

use std::time::{Duration, Instant};

// The allocator that idemsim uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub const CLIENTS: u8 = 16;
pub const CALLS_EACH: u32 = 5_000;
/// One way.
pub const LATENCY: std::ops::Range<Duration> = Duration::from_millis(1)..Duration::from_millis(3);
pub const TIMEOUT: Duration = Duration::from_secs(1);

/// Prints the median round trips per second of five runs.
pub fn measure(name: &str, run: fn()) {
    let mut times = [(); 5].map(|()| {
        let start = Instant::now();
        run();
        start.elapsed()
    });
    times.sort();
    let calls = f64::from(u32::from(CLIENTS) * CALLS_EACH);
    println!("{name} {:.0}", calls / times[2].as_secs_f64());
}
