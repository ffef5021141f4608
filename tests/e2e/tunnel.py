"""A proxy that plays every host behind it itself: it ends the TLS and passes the rest to a port."""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading

HOST = "models.test"


@contextlib.contextmanager
def tunnel(folder):
    """Its certificate is `folder`/tunnel.crt. Set `port`; `asked` lists the hosts asked for."""
    crt, key = folder / "tunnel.crt", folder / "tunnel.key"
    options = (
        f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -addext subjectAltName=DNS:{HOST}"
    )
    command = ["openssl", *options.split(), "-out", crt, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(crt, key)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            server.asked.append(self.rfile.readline().split()[1].decode())
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            with (
                contextlib.suppress(OSError),
                tls.wrap_socket(self.request, server_side=True) as near,
                socket.create_connection(("127.0.0.1", server.port)) as far,
            ):
                while ready := select.select([near, far], [], [], 30)[0]:
                    if not (data := ready[0].recv(1 << 16)):
                        break
                    (far if ready[0] is near else near).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        server.asked = []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
