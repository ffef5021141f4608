"""Keeps connecting to the services while their pods are replaced."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import API_COMPONENTS, Failure, api_pods, await_true, get, kubectl, name_of


def replace_pods() -> None:
    old = set(map(name_of, api_pods()))
    kubectl("rollout", "restart", *(f"deployment/steadyhand-{each}" for each in API_COMPONENTS))
    await_true("the old pods are gone", lambda: old.isdisjoint(map(name_of, api_pods())))


def address_of(service: str) -> tuple[str, int]:
    spec = get("service", f"steadyhand-{service}")["spec"]
    return spec["clusterIP"], spec["ports"][0]["port"]


def no_connection_is_sent_to_a_pod_that_has_stopped() -> None:
    addresses = {service: address_of(service) for service in [*API_COMPONENTS, "journal"]}
    replacement = ThreadPoolExecutor(1).submit(replace_pods)
    while not replacement.done():
        for service, address in addresses.items():
            try:
                socket.create_connection(address, timeout=5).close()
            except OSError as error:
                raise Failure(f"connecting to the {service} Service: {error}") from error
        time.sleep(0.1)
    replacement.result()
