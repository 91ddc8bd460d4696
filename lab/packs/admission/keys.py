"""Ed25519 keys, and the DSSE envelopes that they sign."""

import contextlib
import json
import os
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import Error as SigningError
from securesystemslib.signer import CryptoSigner, Key, SSlibKey

from lab.errors import InputError
from lab.history.text import read_text

PASSPHRASE = "FAULTLAB_KEY_PASSPHRASE"

_MOST_KEY_BYTES = 2**20
_MOST_ENVELOPE_BYTES = 64 * 2**20


class Untrusted(InputError):
    """Something that should have been signed, and unchanged since, is not."""


def generate(name: str) -> tuple[Path, Path]:
    """Write NAME.key and NAME.pub, and overwrite neither."""
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    files = Path(f"{name}.key"), Path(f"{name}.pub")
    secret = _passphrase()
    lock = serialization.BestAvailableEncryption(secret) if secret else serialization.NoEncryption()
    texts = (
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, lock),
        key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo),
    )
    if taken := [each for each in files if os.path.lexists(each)]:
        raise InputError(f"{taken[0]} exists, and a key is never overwritten")
    for file, text, mode in zip(files, texts, (0o600, 0o644), strict=True):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as out:
                out.write(text)
        except OSError as error:
            raise InputError(f"cannot write {file}: {error.strerror}") from None
    return files


def _passphrase() -> bytes | None:
    """Take the passphrase out of the environment, so that no process of the lab's inherits it."""
    return os.fsencode(os.environ.pop(PASSPHRASE, "")) or None


def _key_text(file: Path) -> bytes:
    return "\n".join(line.strip() for line in read_text(file, _MOST_KEY_BYTES).strip().splitlines()).encode()


def private_key(file: Path) -> CryptoSigner:
    text, secret, key = _key_text(file), _passphrase(), None
    load = serialization.load_ssh_private_key if b"OPENSSH" in text else serialization.load_pem_private_key
    for password in (None, secret):
        with contextlib.suppress(ValueError, TypeError, UnsupportedAlgorithm):
            key = key or load(text, password)
    if isinstance(key, Ed25519PrivateKey):
        return CryptoSigner(key)
    if key is None and (b"ENCRYPTED" in text or b"OPENSSH" in text):
        raise InputError(f"{file} cannot be opened; if it has a passphrase, give the right one in {PASSPHRASE}")
    raise InputError(f"{file} is not an Ed25519 private key; `faultlab bundle keygen NAME` makes one")


def public_key(file: Path) -> Key:
    text = _key_text(file)
    load = serialization.load_ssh_public_key if text.startswith(b"ssh-") else serialization.load_pem_public_key
    with contextlib.suppress(ValueError, UnsupportedAlgorithm):
        if isinstance(key := load(text), Ed25519PublicKey):
            return SSlibKey.from_crypto(key)
    raise InputError(f"{file} is not an Ed25519 public key, such as the .pub file of `faultlab bundle keygen`")


def signed(payload: bytes, kind: str, signer: CryptoSigner) -> dict[str, object]:
    envelope = Envelope(payload, kind, {})
    envelope.sign(signer)
    return envelope.to_dict()


def opened(file: Path, kind: str, key: Key) -> bytes:
    """Return the payload, if this key signed it as that kind of thing."""
    text = read_text(file, _MOST_ENVELOPE_BYTES)
    try:
        envelope = Envelope.from_dict(json.loads(text))
        envelope.pae()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, SigningError) as error:
        raise Untrusted(f"{file} is damaged: it is no DSSE envelope ({error!r})") from None
    if key.keyid not in envelope.signatures:
        others = ", ".join(str(each)[:12] for each in envelope.signatures) or "no key"
        raise Untrusted(f"wrong key: {file} is signed by {others}, and not by the given key, {key.keyid[:12]}")
    try:
        envelope.verify([key], 1)
    except SigningError:
        raise Untrusted(f"{file} was changed after it was signed: its signature does not match") from None
    if envelope.payload_type != kind:
        raise Untrusted(f"{file} is signed as {envelope.payload_type!r}, and not as {kind!r}")
    return envelope.payload
