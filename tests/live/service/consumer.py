"""Small services for the tests of `verify`. The first argument names the handler.

Further arguments are that handler's options, each as NAME=VALUE. Any handler takes the bugs
`declined=retry`, `malformed=exit` and `commit=auto`.
"""

import contextlib
import gzip
import json
import os
import signal
import sys
import threading
import time
import traceback
import urllib.error
import urllib.parse
import urllib.request

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

OPTIONS = dict(word.split("=", 1) for word in sys.argv[2:])
BROKERS = os.environ["IDEMSIM_BOOTSTRAP_SERVERS"]
GATEWAY = os.environ["IDEMSIM_GATEWAY_URL"]
stopping = threading.Event()


def consumer(group, topics):
    made = Consumer(
        {
            "bootstrap.servers": BROKERS,
            "group.id": group,
            "enable.auto.commit": OPTIONS.get("commit") == "auto",
            "auto.commit.interval.ms": 3000,
            "session.timeout.ms": 6000,
            "heartbeat.interval.ms": 500,
            "fetch.wait.max.ms": 50,
            "auto.offset.reset": "earliest",
        }
    )
    made.subscribe(topics)
    return made


def listen(group, topics, handle):
    """Retries a record until `handle` returns, and then commits it."""
    listener = consumer(group, topics)
    while not stopping.is_set():
        record = listener.poll(0.1)
        if record is None or record.error():
            continue
        try:
            if record.value().startswith(b"{"):
                handle(json.loads(record.value()))
            elif OPTIONS.get("malformed") == "exit":
                sys.exit("cannot read the record")
            listener.commit(record, asynchronous=False)
        except Exception:  # noqa: BLE001 - as a framework's error handler
            traceback.print_exc()
            time.sleep(0.2)
            with contextlib.suppress(KafkaException):
                listener.seek(TopicPartition(record.topic(), record.partition(), record.offset()))
    listener.close()


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def every(seconds, job):
    def repeat():
        while not stopping.wait(seconds):
            try:
                job()
            except Exception:  # noqa: BLE001 - as a scheduler
                traceback.print_exc()

    in_background(repeat)


def producer(**settings):
    return Producer({"bootstrap.servers": BROKERS, "linger.ms": 0, **settings})


def database():
    import psycopg

    return psycopg.connect(os.environ["IDEMSIM_DATABASE_URL"], autocommit=True)


def post(body, headers=None, timeout=3, path="/v1/charges"):
    request = urllib.request.Request(GATEWAY + path, body, headers or {})
    try:
        urllib.request.urlopen(request, timeout=timeout).read()
    except urllib.error.HTTPError as error:
        if error.code != 402 or OPTIONS.get("declined") == "retry":
            raise


def charge(order, **options):
    post(f"order={order}".encode(), {"Idempotency-Key": order}, **options)


def last_order():
    """Correct, but the second statement holds only the id of the order before."""
    db, own = database(), database()
    previous = [None]

    def handle(order):
        nonlocal db
        if db.closed:
            db = database()
        with db.transaction():
            db.execute("SET LOCAL lock_timeout = 1000")
            db.execute("INSERT INTO ledger VALUES (%s) ON CONFLICT DO NOTHING", [order])
        with db.transaction():
            db.execute("UPDATE progress SET last_order_id = %s", previous)
        with db.cursor().copy("COPY audit FROM STDIN") as copy:
            copy.write_row([order])
        db.execute("TRUNCATE scratch")
        previous[0] = order

    every(0.3, lambda: own.execute("SELECT * FROM ledger WHERE id = 'none'"))
    return handle


def last_order_twice():
    """The bug: if the statement about the order before fails, the order is charged again."""
    db = database()
    previous = [None]

    def handle(order):
        post(f"order={order}".encode())
        with db.transaction():
            db.execute("UPDATE progress SET last_order_id = %s", previous)
        previous[0] = order

    return handle


def outbox():
    """The bug: the row is marked as sent before the record is sent, and a failure is ignored."""
    db, own = database(), database()
    out = producer(**{"compression.type": OPTIONS["codec"]})

    def relay():
        due = "UPDATE outbox SET sent = true WHERE NOT sent AND at < now() - interval '1500 ms' RETURNING id"
        for (order,) in own.execute(due).fetchall():
            lines = [{"sku": f"article-{number}", "quantity": 1} for number in range(20)]
            out.produce("payments-done", json.dumps({"order": order, "lines": lines}))
            out.flush(10)

    every(0.2, relay)
    return lambda order: db.execute("INSERT INTO outbox (id) VALUES (%s) ON CONFLICT DO NOTHING", [order])


def slow_job():
    """Correct. A job that names no order runs every four seconds."""
    own = database()
    every(4, lambda: own.execute("UPDATE progress SET last_order_id = 'alive'"))
    return charge


def lease():
    """The bug: whoever finds the lock expired charges, so a long pause charges twice."""
    import redis

    address = os.environ["IDEMSIM_REDIS_HOST"], int(os.environ["IDEMSIM_REDIS_PORT"])
    store = redis.Redis(*address, int(OPTIONS["database"]), socket_timeout=60)

    def handle(order):
        if not store.set("lock:" + order, "1", nx=True, ex=int(OPTIONS["seconds"])):
            raise RuntimeError("locked")
        if not store.get("done:" + order):
            post(f"order={order}".encode(), timeout=60)
            store.set("done:" + order, "1", ex=86400)
        store.delete("lock:" + order)

    return handle


def with_stripe():
    """The bug: a 5xx from Stripe is logged, and the order is dropped."""
    import stripe

    stripe.api_key, stripe.api_base, stripe.max_network_retries = "not-a-key", GATEWAY, 0

    def handle(order):
        with contextlib.suppress(stripe.APIError, stripe.CardError):
            stripe.Charge.create(amount=4999, currency="usd", metadata={"order": order})

    return handle


def timeouts():
    """With no `timeout`, a reply that never comes holds the partition up for ever."""
    seconds = float(OPTIONS["timeout"]) if "timeout" in OPTIONS else None
    return lambda order: charge(order, timeout=seconds)


def no_database_timeout():
    db = database()
    return lambda order: db.execute("INSERT INTO ledger VALUES (%s) ON CONFLICT DO NOTHING", [order])


def notice():
    """A notice with no timeout follows the charge. With `thread=yes` the listener does not wait for it."""

    def send(order):
        post(f"order={order}".encode(), timeout=None, path="/v1/notices")

    def handle(order):
        charge(order)
        if "thread" in OPTIONS:
            in_background(send, order)
        else:
            send(order)

    return handle


def setnx():
    """The bug: the key that marks an order as charged is gone after a day."""
    import redis

    store = redis.Redis(os.environ["IDEMSIM_REDIS_HOST"], int(os.environ["IDEMSIM_REDIS_PORT"]), socket_timeout=5)

    def handle(order):
        if store.set("paid:" + order, "1", nx=True, ex=86400):
            post(f"order={order}".encode())

    return handle


def random_key():
    """The bug: each attempt has a key of its own."""

    def handle(order):
        print(f"2027-01-02 09:11:05,964 \x1b[1mcharging\x1b[0m <{order}>")
        post(f"order={order}".encode(), {"Idempotency-Key": os.urandom(8).hex()})

    return handle


def keyed():
    """The bug: the gateway forgets its keys after a day."""
    return charge


def retried_until(is_hopeless, back_off):
    """`is_hopeless` gets the times of an order's failures. The listener polls between the attempts."""
    failures = {}

    def handle(order):
        try:
            charge(order)
        except OSError:
            failures.setdefault(order, []).append(time.monotonic())
            time.sleep(back_off)
            if not is_hopeless(failures[order]):
                raise

    return handle


def gives_up():
    """The bug: after two hours of failures, the order is dropped."""
    return retried_until(lambda times: times[-1] - times[0] > 7200, back_off=1)


def counts_attempts():
    """The bug: after 400 attempts the order is dropped. A leap of the clock would skip them."""
    return retried_until(lambda times: len(times) == 400, back_off=2)


def ledger():
    """Correct. psycopg has no timeout for a reply, so an alarm ends a call that hangs."""

    def time_out(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, time_out)

    def handle(order):
        signal.alarm(10)
        try:
            with contextlib.closing(database()) as db:
                db.execute("INSERT INTO ledger VALUES (%s) ON CONFLICT DO NOTHING", [order])
        finally:
            signal.alarm(0)

    return handle


def nightly():
    """The bug: a job charges the orders of the last night again, with another key."""
    today = []

    def settle():
        while today:
            order = today.pop()
            post(f"order={order}".encode(), {"Idempotency-Key": "night-" + order})

    def handle(order):
        charge(order)
        today.append(order)

    every(86400, settle)
    return handle


def for_a_day():
    """It drops every order from its second day on, as if their fixed date had become too old."""
    with open("first-start", "a+") as file:
        print(time.time(), file=file)
        file.seek(0)
        began = float(file.readline())
    return lambda order: time.time() - began > 86400 or charge(order)


def fixed_rate():
    """As `keyed`, with a job that makes up for each run that it has missed."""
    own = database()

    def repeat():
        due = time.monotonic()
        while not stopping.wait(max(0, due - time.monotonic())):
            own.execute("SELECT * FROM ledger WHERE id = 'none'")
            due += 2

    in_background(repeat)
    return charge


def kernel_timeout():
    """As `keyed`, with a thread whose timeout only the kernel sees."""
    import socket
    import struct

    def wait(ours, _theirs):
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 3600, 0))
        ours.recv(1)

    in_background(wait, *socket.socketpair())
    return charge


def form():
    """Correct. The id is behind an escape, and the body may be compressed."""

    def handle(order):
        body = urllib.parse.urlencode({"description": "Order #" + order}).encode()
        post(gzip.compress(body) if "gzip" in OPTIONS else body)

    return handle


def no_id():
    return lambda _order: post(b"amount=4999")


def fire_and_forget():
    """Correct. It sends a record with acks=0, and then runs one statement twice."""
    db, out = database(), producer(acks=0)

    def handle(order):
        charge(order)
        out.produce("payments-done", json.dumps({"order": order}))
        out.flush(10)
        for _ in range(2):
            db.execute("SELECT count(*) FROM ledger WHERE id = %s", [order])

    return handle


def with_shipments():
    """Correct with a `timeout`. A second listener tells the gateway of each shipment."""
    seconds = float(OPTIONS["timeout"]) if "timeout" in OPTIONS else None

    def ship(event):
        post(f"order={event['order']}".encode(), timeout=seconds, path="/v1/shipments")

    in_background(listen, "shipping", ["shipments"], ship)
    return ledger()


def retry_topic():
    """As with Spring's retry topics, a failed record is sent on, and is then committed.

    With `key=no` it has a bug: the retry charges again.
    """
    from confluent_kafka.admin import AdminClient, NewTopic

    admin = AdminClient({"bootstrap.servers": BROKERS})
    admin.create_topics([NewTopic("orders-retry", 3, 1)])["orders-retry"].exception()
    out = producer(**{"compression.type": "lz4"})
    pay = (lambda order: post(f"order={order}".encode())) if OPTIONS.get("key") == "no" else charge

    def retry(event):
        time.sleep(max(0, event["due"] - time.time()))
        pay(event["order"])

    def handle(order):
        try:
            pay(order)
        except OSError:
            out.produce("orders-retry", json.dumps({"order": order, "due": time.time() + float(OPTIONS["delay"])}))
            out.flush(10)

    in_background(listen, "payments-retry", ["orders-retry"], retry)
    return handle


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    handler = globals()[sys.argv[1]]()
    listen("payments", ["orders"], lambda event: handler(event["order_id"]))
