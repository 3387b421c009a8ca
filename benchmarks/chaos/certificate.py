"""A gateway speaks only TLS beyond loopback, so one on another machine needs a certificate."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def make_certificate(
    folder: Path, name: str = "tls", ips: Sequence[str] = ("127.0.0.1",)
) -> tuple[Path, Path]:
    """It is its own authority, as one from `openssl req -x509` is. Returns its file and its key's."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject, public = x509.Name.from_rfc4514_string(f"CN={name}"), key.public_key()
    lifetime = now - timedelta(hours=1), now + timedelta(days=2)
    certificate = (
        x509.CertificateBuilder(subject, subject, public, x509.random_serial_number(), *lifetime)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address(ip)) for ip in ips]), critical=False
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(public), critical=False)
        .sign(key, hashes.SHA256())
    )
    files = Path(folder, f"{name}.pem"), Path(folder, f"{name}.key")
    files[0].write_bytes(certificate.public_bytes(Encoding.PEM))
    files[1].write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return files
