use madsim::{net::Endpoint, runtime::Runtime, time::timeout, Config};
use peers::{measure, CALLS_EACH, CLIENTS, LATENCY, TIMEOUT};

const SERVER: ([u8; 4], u16) = ([10, 0, 0, 1], 1);

async fn serve() {
    let socket = Endpoint::bind(std::net::SocketAddr::from(SERVER))
        .await
        .unwrap();
    // Each send and receive takes a simulated millisecond, so one task would not keep up.
    for tag in 0..u64::from(CLIENTS) {
        let socket = socket.clone();
        madsim::task::spawn(async move {
            let mut buffer = [0; 4];
            loop {
                let (_, caller) = socket.recv_from(tag, &mut buffer).await.unwrap();
                socket.send_to(caller, 0, &buffer).await.unwrap();
            }
        });
    }
}

async fn call(tag: u64) {
    madsim::time::sleep(TIMEOUT).await;
    let socket = Endpoint::bind("0.0.0.0:1").await.unwrap();
    let server = std::net::SocketAddr::from(SERVER);
    let mut buffer = [0; 4];
    for number in 0..CALLS_EACH {
        socket
            .send_to(server, tag, &number.to_le_bytes())
            .await
            .unwrap();
        timeout(TIMEOUT, socket.recv_from(0, &mut buffer))
            .await
            .unwrap()
            .unwrap();
        assert_eq!(buffer, number.to_le_bytes());
    }
}

fn run() {
    let mut config = Config::default();
    config.net.send_latency = LATENCY;
    let runtime = Runtime::with_seed_and_config(1, config);
    runtime
        .create_node()
        .ip(SERVER.0.into())
        .build()
        .spawn(serve());
    let clients: Vec<_> = (0..CLIENTS)
        .map(|number| {
            runtime
                .create_node()
                .ip([10, 0, 1, number].into())
                .build()
                .spawn(call(number.into()))
        })
        .collect();
    runtime.block_on(async {
        for client in clients {
            client.await.unwrap();
        }
    });
}

fn main() {
    measure("madsim", run);
}
