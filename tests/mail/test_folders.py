"""Reading a folder of a real Dovecot."""

import pytest
import trustme

from activities.sources import polling
from activities.sources.kinds import mailbox
from core import clock
from core.errors import BadInput, StrixError
from drill import dovecot
from drill.dovecot import PASSWORD, USER
from state.mail import mailboxes, mails, providers
from state.mail.mailboxes import Folder
from state.proposals import proposals
from state.sources import logins
from tests.support.mail import invitation, letter

SOON = clock.now() + 5 * 86_400


def add(home, address, days_back=0):
    return mailbox.add(home, "home", Folder.read(address, PASSWORD), days_back)


async def titles(home):
    assert not (await mailbox.sync(home, mailboxes.get(home, "home").id)).trouble
    return [mail.title for mail in mails.having(home, "waiting")]


async def test_each_new_mail_is_read_once_and_left_as_it_is(home, server, monkeypatch):
    monkeypatch.setattr(mailbox, "AT_ONCE", 1)
    server.deliver(bytes(letter("Old", "From before.")))
    await add(home, server.address)
    server.deliver(first := bytes(letter("First", "Hello.")))
    server.deliver(b"Received: by another server\n" + first)
    assert await titles(home) == ["First"]
    validity = mailboxes.get(home, "home").known["validity"]
    server.deliver(bytes(invitation(SOON)))
    server.renumber()
    assert await titles(home) == ["First"]
    assert mailboxes.get(home, "home").known["validity"] != validity
    assert [proposal.text for proposal in proposals.waiting(home)] == ["Dentist"]
    await add(home, server.address, days_back=3)
    assert await titles(home) == ["First", "Old"]
    assert server.flags() == [""] * 4
    assert "orse" in (home.root / ".env").read_text() and "orse" not in "".join(home.ledger.db.iterdump())
    mailboxes.remove(home, "home")
    assert "orse" not in (home.root / ".env").read_text() and not mails.having(home, "waiting")


async def test_too_large_and_bulk_mail_stop_nothing_behind_them(home, server, monkeypatch):
    monkeypatch.setattr(mailbox, "LARGEST_MB", 1)
    await add(home, server.address)
    server.deliver(bytes(letter("Photos", "A long line.\n" * 90_000)))
    server.deliver(bytes(letter("News", "Fair on Friday.", List_Id="all")))
    server.deliver(bytes(letter("Behind", "Hello.")))
    assert await titles(home) == ["Behind"]
    (said,) = home.ledger.all("SELECT text FROM outbox")
    assert all(words in said[0] for words in ("Photos", "larger than 1 MB", "no model is set up"))
    assert "Fair on Friday" not in "".join(home.ledger.db.iterdump())
    mails.want(home, "school.example")
    assert await titles(home) == ["Behind", "News"]


async def test_a_refused_login_is_told_once_and_a_new_password_catches_up(home, server):
    with pytest.raises(BadInput, match=r"no folder 'Nope'\. There are: INBOX"):
        await add(home, server.address.replace("INBOX", "Nope"))
    source = await add(home, server.address)
    logins.keep(home, "MAIL_HOME", {"PASSWORD": "no longer valid"})
    server.deliver(bytes(letter("Meanwhile", "Hello.")))
    for _ in range(5):
        await polling.poll(home, source.id)
    (said,) = home.ledger.all("SELECT text FROM outbox")
    assert "refused the login" in said[0]
    await add(home, server.address)
    assert await titles(home) == ["Meanwhile"]


async def test_the_certificate_is_checked(home, tmp_path, monkeypatch):
    authority = trustme.CA()
    async with dovecot.running(
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes()
    ) as server:
        address = f"imaps://{USER}@127.0.0.1:{server.tls_port}/INBOX"
        with pytest.raises(StrixError, match="is not trusted"):
            await add(home, address)
        assert not mailboxes.listing(home)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        source = await add(home, address)
    assert "cannot be reached" in (await polling.poll(home, source.id)).trouble


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("imap://sam@mail.example/INBOX", "unencrypted"),
        ("imaps://sam:hunter2@mail.example/INBOX", "Leave the password out"),
        ("imaps://mail.example/INBOX", "USER@HOST"),
        ("imaps://sam@mail.example:x/INBOX", "USER@HOST"),
        ("imaps://sam@mail.example/a%0D%0Ab", "line break"),
    ],
)
def test_a_bad_address_is_refused_with_its_cause(address, cause):
    with pytest.raises(BadInput, match=cause):
        Folder.read(address)


def test_the_usual_providers_are_known():
    folder = Folder.read(providers.address("sam+x@gmail.com", "", "Schule/Für #1?"))
    assert (folder.host, folder.user, folder.name) == ("imap.gmail.com", "sam+x@gmail.com", "Schule/Für #1?")
    assert Folder.read(folder.address) == folder
    with pytest.raises(BadInput, match="Forward"):
        providers.address("sam@outlook.com", "", "")
