"""The request-and-reply workload of bench/kernel.cpp, on SimPy."""

import random
import statistics
import timeit
from collections.abc import Generator

import simpy

CLIENTS = 16
CALLS_EACH = 1_000
TIMEOUT_MS = 1_000

Process = Generator[simpy.Event, object, None]


def send(world: simpy.Environment, arrival: simpy.Event) -> None:
    """Triggers the event after one way's latency. A callback is cheaper than a process."""
    world.timeout(random.uniform(1, 3)).callbacks.append(arrival.trigger)


def call(world: simpy.Environment) -> simpy.Event:
    request, reply = world.event(), world.event()
    request.callbacks.append(lambda _: send(world, reply))
    send(world, request)
    return reply


def client(world: simpy.Environment) -> Process:
    for _ in range(CALLS_EACH):
        reply = call(world)
        yield reply | world.timeout(TIMEOUT_MS)
        assert reply.triggered


def run() -> None:
    world = simpy.Environment()
    world.run(world.all_of([world.process(client(world)) for _ in range(CLIENTS)]))


if __name__ == "__main__":
    seconds = statistics.median(timeit.repeat(run, number=1, repeat=5))
    print(f"SimPy {CLIENTS * CALLS_EACH / seconds:.0f}")
