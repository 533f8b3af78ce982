"""Services with production's addresses and passwords in their code. The first argument names the handler.

They must run only inside idemsim's private network, where its own servers answer these names.
"""

import contextlib
import signal
import smtplib
import socket
import ssl
import sys
from email.message import EmailMessage

import consumer
from consumer import OPTIONS


def on_mysql():
    """With `timeouts=ignore` it has a bug: the transaction commits without the statement that timed out."""
    import pymysql

    def handle(order):
        login = {"user": "pay", "password": "secret", "database": "shop", "ssl": ssl.create_default_context()}
        with pymysql.connect(host="db.internal", port=int(OPTIONS.get("port", 3306)), **login) as db, db.cursor() as cursor:
            if cursor.execute("INSERT IGNORE INTO handled VALUES (%s)", [order]):
                try:
                    cursor.execute("INSERT INTO ledger VALUES (%s)", [order])
                except pymysql.OperationalError as error:
                    if error.args[0] != 1205 or OPTIONS.get("timeouts") != "ignore":
                        raise
            db.commit()

    return handle


def on_mongodb():
    """With `transaction=no` it has a bug: an order can be marked as handled and not be charged."""
    import pymongo

    client = pymongo.MongoClient("mongodb://mongo.internal:27017/?replicaSet=rs0&socketTimeoutMS=3000")

    def steps(order, session=None):
        client.shop.handled.insert_one({"_id": order}, session=session)
        client.shop.ledger.insert_one({"order": int(order)}, session=session)

    def handle(order):
        with contextlib.suppress(pymongo.errors.DuplicateKeyError), client.start_session() as session:
            if OPTIONS.get("transaction") == "no":
                steps(order)
            else:
                session.with_transaction(lambda own: steps(order, own))

    return handle


def takes_stock():
    """It has a bug: each delivery takes an item."""
    import pymongo

    stock = pymongo.MongoClient("mongodb://mongo.internal:27017/?replicaSet=rs0").shop.stock
    return lambda order: stock.update_one({"_id": order}, {"$inc": {"left": -1}})


def on_postgres_and_redis():
    """Correct. It also sends a mail, and both of its instances listen on one port."""
    import psycopg
    import redis

    health = socket.create_server(("", 8080))
    cache = redis.Redis.from_url("rediss://pay:secret@cache.internal:7002")

    def handle(order):
        with psycopg.connect("postgresql://pay:secret@192.0.2.7:7001/shop?sslmode=require") as db:
            db.execute("INSERT INTO ledger VALUES (%s) ON CONFLICT DO NOTHING", [order])
        cache.set("paid:" + order, health.fileno())
        mail = EmailMessage()
        mail.set_content(f"Thank you for order {order}.", cte="base64")
        with smtplib.SMTP("mail.internal", 587, timeout=3) as server:
            server.starttls(context=ssl.create_default_context())
            server.login("pay", "secret")
            server.send_message(mail, "shop@example.com", ["ann@example.com"])

    return handle


def with_its_own_tables():
    """Correct. Like Flyway, it refuses tables that it did not create, and a second instance must not migrate with it."""
    import psycopg

    address = "postgresql://pay:secret@db.internal/shop"
    with psycopg.connect(address) as db:
        tables = {name for (name,) in db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}
        if "ledger" not in tables:
            assert not tables
            db.execute("SELECT pg_sleep(2); CREATE TABLE ledger (id char(9) PRIMARY KEY)")

    def handle(order):
        with psycopg.connect(address) as db:
            db.execute("SELECT pg_sleep(%s)", [int(OPTIONS.pop("warm_up", 0))])
            db.execute("INSERT INTO ledger VALUES (%s) ON CONFLICT DO NOTHING", [order])

    return handle


def on_stripe():
    """With `refund_key=no` it has a bug: the SDK's own key does not outlive a crash."""
    import stripe

    stripe.api_key = "not-a-key"

    def pay(order):
        intent = stripe.PaymentIntent.create(
            amount=4999, currency="usd", confirm=True, metadata={"order": order}, idempotency_key="pay-" + order
        )
        assert intent.status == "succeeded"
        return intent

    def handle(order):
        with contextlib.suppress(stripe.CardError):
            pay(order)

    def cancel(event):
        key = None if OPTIONS.get("refund_key") == "no" else "refund-" + event["order"]
        stripe.Refund.create(payment_intent=pay(event["order"]).id, idempotency_key=key)

    consumer.in_background(consumer.listen, "refunds", ["cancellations"], cancel)
    return handle


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: consumer.stopping.set())
    consumer.BROKERS = "kafka.internal:29092"
    handler = globals()[sys.argv[1]]()
    consumer.listen("payments", ["orders"], lambda event: handler(event["order_id"]))
