use peers::{measure, CALLS_EACH, CLIENTS, LATENCY, TIMEOUT};
use std::time::Duration;
use tokio::time::timeout;
use turmoil::{net::UdpSocket, Builder};

async fn serve() -> turmoil::Result {
    let socket = UdpSocket::bind("0.0.0.0:1").await?;
    let mut buffer = [0; 4];
    loop {
        let (_, caller) = socket.recv_from(&mut buffer).await?;
        socket.send_to(&buffer, caller).await?;
    }
}

async fn call() -> turmoil::Result {
    let socket = UdpSocket::bind("0.0.0.0:1").await?;
    let server = (turmoil::lookup("server"), 1);
    let mut buffer = [0; 4];
    for number in 0..CALLS_EACH {
        socket.send_to(&number.to_le_bytes(), server).await?;
        timeout(TIMEOUT, socket.recv_from(&mut buffer)).await??;
        assert_eq!(buffer, number.to_le_bytes());
    }
    Ok(())
}

fn run() {
    let mut sim = Builder::new()
        .simulation_duration(Duration::from_secs(3600))
        .min_message_latency(LATENCY.start)
        .max_message_latency(LATENCY.end)
        .build();
    sim.host("server", serve);
    for number in 0..CLIENTS {
        sim.client(format!("client-{number}"), call());
    }
    sim.run().unwrap();
}

fn main() {
    measure("turmoil", run);
}
