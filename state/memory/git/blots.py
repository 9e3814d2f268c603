"""Which secrets were blotted out of a stored version of a file, so that an undo or a restore can give the words back.

The ledger holds only keyed hashes, which are matched against the secrets that the settings have now.
"""

import hashlib
import hmac

from state.files.redaction import MARK, Redactor
from state.home import Home


def note(home: Home, original: bytes, stored: bytes) -> None:
    hidden = Redactor.of(home.settings).hidden_in(original)
    home.ledger.put(_key(stored), [_fingerprint(home, secret) for secret in hidden])


def fill(home: Home, stored: bytes) -> bytes:
    """A mark stays where its secret is no longer in the settings."""
    noted, (first, *pieces) = home.ledger.get(_key(stored), []), stored.split(MARK)
    if len(noted) != len(pieces):
        return stored
    known = {_fingerprint(home, secret): secret for secret in Redactor.of(home.settings).values}
    return first + b"".join(known.get(name, MARK) + piece for name, piece in zip(noted, pieces, strict=True))


def _key(stored: bytes) -> str:
    return f"blots:{hashlib.sha256(stored).hexdigest()[:16]}"


def _fingerprint(home: Home, secret: bytes) -> str:
    return hmac.new(home.token.encode(), secret, "sha256").hexdigest()[:16]
