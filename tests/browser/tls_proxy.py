"""A proxy on loopback that takes off TLS and passes on the rest as it is, the Host header too."""

import select
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from socketserver import BaseRequestHandler, ThreadingTCPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

# More than a TLS record holds, so no bytes wait inside the TLS layer, where `select` cannot see them.
_READ_SIZE = 65_536


class TlsProxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, host, to_port, folder):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url, self.to_port = f"https://{host}:{self.server_address[1]}", to_port
        (folder / "proxy.pem").write_bytes(_key_and_certificate(host))
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "proxy.pem")


class _Relay(BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as browser,
            socket.create_connection(("127.0.0.1", self.server.to_port)) as app,
        ):
            other = {browser: app, app: browser}
            while True:
                for side in select.select(list(other), [], [])[0]:
                    if not (data := side.recv(_READ_SIZE)):
                        return
                    other[side].sendall(data)


def _key_and_certificate(host):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now,
        not_valid_after=now + timedelta(days=1),
    ).sign(key, hashes.SHA256())
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + certificate.public_bytes(Encoding.PEM)
