"""Stands in for the payment service: python pay.py ORDER CENTS."""

import base64
import hmac
import json
import sys
import time
from pathlib import Path
from urllib.request import Request, urlopen

order, cents = sys.argv[1:]
body = json.dumps({"order": order, "cents": int(cents)})
delivery, now = f"payment-of-{order}", int(time.time())
key = base64.b64decode(json.loads(Path("webhook.json").read_text())["secret"].removeprefix("whsec_"))
signature = base64.b64encode(hmac.digest(key, f"{delivery}.{now}.{body}".encode(), "sha256")).decode()
headers = {"webhook-id": delivery, "webhook-timestamp": str(now), "webhook-signature": f"v1,{signature}"}
url = f"{Path('.brain/url').read_text().strip()}/webhooks/payments"
with urlopen(Request(url, body.encode(), headers)) as answer:
    print(answer.status)
