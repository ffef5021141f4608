"""A gRPC proxy on loopback that loses the replies it is told to, after the service has acted."""

import collections
import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import grpc


class LossyProxy(grpc.GenericRpcHandler):
    def __init__(self, upstream, credentials=None):
        self._upstream = grpc.insecure_channel(
            upstream, [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 200)]
        )
        self._losses = collections.defaultdict(collections.deque)
        # For each method, when its calls came.
        self.calls = collections.defaultdict(list)
        self.refusals = 0
        self._server = grpc.server(ThreadPoolExecutor(16), [self])
        if credentials:
            port = self._server.add_secure_port("127.0.0.1:0", credentials)
        else:
            port = self._server.add_insecure_port("127.0.0.1:0")
        self.address = f"127.0.0.1:{port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *exception):
        self._server.stop(None).wait()
        self._upstream.close()
        assert exception[0] or not any(self._losses.values()), "a planned loss did not happen"

    def lose(self, method, after=0, then=lambda: None):
        """Breaks one more call of `method`, in place of the reply that follows `after` others."""
        self._losses[method].append((after, then))

    def service(self, details):
        def relay(requests, context):
            method = details.method.rpartition("/")[2]
            self.calls[method].append(time.monotonic())
            after, then = None, None
            with contextlib.suppress(IndexError):
                after, then = self._losses[method].popleft()
            key = [pair for pair in details.invocation_metadata if pair[0] == "authorization"]
            replies = self._upstream.stream_stream(details.method)(iter([*requests]), metadata=key)
            context.add_callback(replies.cancel)
            try:
                for count, reply in enumerate(replies):
                    if count == after:
                        then()
                        context.abort(grpc.StatusCode.UNAVAILABLE, "the reply was lost")
                    yield reply
            except grpc.RpcError as error:
                self.refusals += 1
                context.set_trailing_metadata(error.trailing_metadata() or ())
                context.abort(error.code(), error.details())

        return grpc.stream_stream_rpc_method_handler(relay)
