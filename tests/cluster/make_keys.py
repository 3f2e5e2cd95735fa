"""Writes throw-away nkeys, NATS JWTs and TLS certificates into the current directory."""

import base64
import binascii
import hashlib
import json
import subprocess
import time
from pathlib import Path
from typing import Any

OPERATOR, ACCOUNT, USER, SEED = (ord(letter) - ord("A") << 3 for letter in "OAUS")
ED25519_DER_PREFIX = bytes.fromhex("302e020100300506032b657004220420")


def openssl(command: str) -> bytes:
    return subprocess.run(["openssl", *command.split()], check=True, capture_output=True).stdout


def nkey_text(raw: bytes) -> str:
    checksum = binascii.crc_hqx(raw, 0).to_bytes(2, "little")
    return base64.b32encode(raw + checksum).decode().rstrip("=")


def url_safe(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Nkey:
    def __init__(self, name: str, role: int) -> None:
        secret = hashlib.sha256(name.encode()).digest()
        self.file = f"{name}.der"
        Path(self.file).write_bytes(ED25519_DER_PREFIX + secret)
        public = openssl(f"pkey -inform DER -in {self.file} -pubout -outform DER")[-32:]
        self.public = nkey_text(bytes([role]) + public)
        self.seed = nkey_text(bytes([SEED | role >> 5, (role & 31) << 3]) + secret)

    def jwt_for(self, subject: "Nkey", **claims: Any) -> str:
        parts = ({"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iat": int(time.time()), "iss": self.public, "sub": subject.public,
                  "nats": {"version": 2, **claims}})
        text = ".".join(url_safe(json.dumps(part).encode()) for part in parts)
        Path("unsigned").write_text(text)
        signature = openssl(f"pkeyutl -sign -rawin -keyform DER -inkey {self.file} -in unsigned")
        return f"{text}.{url_safe(signature)}"


def write_nkeys() -> None:
    operator = Nkey("operator", OPERATOR)
    system, account = Nkey("system", ACCOUNT), Nkey("account", ACCOUNT)
    user, stranger = Nkey("user", USER), Nkey("stranger", USER)
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = {**unlimited, "conn": -1, "disk_storage": -1, "mem_storage": -1}

    Path("operator.conf").write_text(f"""
        operator: "{operator.jwt_for(operator, type="operator")}"
        system_account: "{system.public}"
        resolver: MEMORY
        resolver_preload {{
          {system.public}: "{operator.jwt_for(system, type="account")}"
          {account.public}: "{operator.jwt_for(account, type="account", limits=limits)}"
        }}""")
    Path("nkey.conf").write_text(f'authorization {{ users: [{{nkey: "{user.public}"}}] }}')
    for name, holder in (("user", user), ("stranger", stranger)):
        Path(f"{name}.nk").write_text(f"{holder.seed}\n{user.public}\n")
        sections = {"NATS USER JWT": account.jwt_for(user, type="user", **unlimited),
                    "USER NKEY SEED": holder.seed}
        Path(f"{name}.creds").write_text("".join(
            f"-----BEGIN {title}-----\r\n{text}\r\n------END {title}------\r\n\r\n"
            for title, text in sections.items()))


def write_certificates() -> None:
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName="
    for name, options in (("ca", ""), ("other-ca", ""), ("server", signed + "IP:127.0.0.1"),
                          ("client", signed + "DNS:client.invalid")):
        openssl(f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} "
                f"-keyout {name}.key -out {name}.pem {options}")


if __name__ == "__main__":
    write_nkeys()
    write_certificates()
