"""An RFC 3161 authority on loopback. OpenSSL makes its replies, and `mode` makes it misbehave."""

import subprocess
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from asn1crypto import core, tsp
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM
STAMPING = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
SETTINGS = """[tsa]
default_tsa = ours
[ours]
serial = serial.txt
default_policy = 2.999.1
digests = {digests}
signer_digest = sha256
ess_cert_id_alg = sha256
"""


class Authority:
    """A context manager with a `url`, the path of its `root`, the `requests` received, and a `mode`:

    honest     stamps at the real time, with the stated `accuracy` (such as "secs:1, millisecs:500")
    slow       never answers                  drip      sends its headers a byte at a time
    error      HTTP 500                       redirect  HTTP 307 to itself
    garbage    a web page                     huge      a megabyte
    refusal    rejects the hash algorithm     hangup    closes without a word
    wrong      stamps another hash            damaged   spoils the signature
    replay     repeats its last stamp, or if there is none, stamps with another nonce
    """

    def __init__(self, folder, mode="honest"):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.mode, self.accuracy, self.requests = mode, None, []
        self.root = self.folder / "root.pem"
        self._last, self._lock, self._closing = None, threading.Lock(), threading.Event()
        self._root_key = ec.generate_private_key(ec.SECP256R1())
        self._issue(self.root, "Test Root", self._root_key, x509.BasicConstraints(ca=True, path_length=None))
        self.certify()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.authority, self._server.daemon_threads = self, False
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def certify(self, name="Test Stamps", usage=STAMPING, key=None, **terms):
        """Replaces the signer. The terms are `critical`, `expires` and `serial`."""
        key = key or ec.generate_private_key(ec.SECP256R1())
        secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (self.folder / "signer.key").write_bytes(secret)
        return self._issue(self.folder / "signer.pem", name, key, usage, **terms)

    def stamp(self, digest, time, **fields):
        """A reply over a SHA-256 at any time, by the current signer even if `openssl ts` would refuse it."""
        imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": digest}
        info = {"version": 1, "policy": "2.999.1", "message_imprint": imprint, "serial_number": 1, "gen_time": time}
        token = self._openssl(
            "cms -sign -binary -nodetach -nosmimecap -cades -md sha256 -econtent_type id-smime-ct-TSTInfo"
            " -signer signer.pem -inkey signer.key -outform DER",
            tsp.TSTInfo(info | fields).dump(),
        )
        return core.Sequence(contents=tsp.PKIStatusInfo({"status": "granted"}).dump() + token).dump()

    def _issue(self, path, name, key, extension, critical=True, expires=None, serial=None):
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=Test Root"),
            subject_name=x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]),
            public_key=key.public_key(),
            serial_number=serial or x509.random_serial_number(),
            not_valid_before=datetime(2020, 1, 1, tzinfo=UTC),
            not_valid_after=expires or datetime.now(UTC) + timedelta(days=3650),
        )
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._root_key.public_key())
        builder = builder.add_extension(issuer, False)
        if extension:
            builder = builder.add_extension(extension, critical)
        certificate = builder.sign(self._root_key, hashes.SHA256())
        path.write_bytes(certificate.public_bytes(PEM))
        return certificate

    def _openssl(self, words, given=b""):
        command = ["openssl", *words.split()]
        return subprocess.run(command, input=given, cwd=self.folder, capture_output=True, check=True, timeout=30).stdout

    def _reply(self, query, digests="sha256"):
        accuracy = f"accuracy = {self.accuracy}\n" if self.accuracy else ""
        with self._lock:
            (self.folder / "tsa.cnf").write_text(SETTINGS.format(digests=digests) + accuracy)
            (self.folder / "query.tsq").write_bytes(query.dump(force=True))
            return self._openssl(
                "ts -reply -config tsa.cnf -queryfile query.tsq -signer signer.pem -inkey signer.key -chain root.pem"
            )

    def _body(self, mode, query):
        match mode:
            case "honest":
                self._last = reply = self._reply(query)
                return reply
            case "replay":
                query["nonce"] = 1
                return self._last or self._reply(query)
            case "wrong":
                query["message_imprint"]["hashed_message"] = bytes(32)
                return self._reply(query)
            case "damaged":
                reply = self._reply(query)
                return reply[:-1] + bytes([reply[-1] ^ 1])
            case "refusal":
                return self._reply(query, digests="sha512")
            case "huge":
                return bytes(2**20)
            case "garbage" | "error" | "redirect":
                return b"<html>Not a timestamp</html>"
        raise ValueError(f"unknown mode {mode!r}")


class _Handler(BaseHTTPRequestHandler):
    timeout = 5

    def do_POST(self):
        authority = self.server.authority
        mode, query = authority.mode, self.rfile.read(int(self.headers["Content-Length"]))
        authority.requests.append(query)
        with suppress(ConnectionError):
            if mode == "slow":
                authority._closing.wait()
            elif mode == "drip":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nPadding: ")
                while not authority._closing.wait(0.02):
                    self.wfile.write(b".")
            elif mode != "hangup":
                status = {"error": 500, "redirect": 307}.get(mode, 200)
                self._send(status, authority._body(mode, tsp.TimeStampReq.load(query)))

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/timestamp-reply")
        self.send_header("Content-Length", str(len(body)))
        if status == 307:
            self.send_header("Location", self.server.authority.url)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
