"""An OTLP/HTTP receiver that decodes with OpenTelemetry's own package.

It prints its port, and then each request as a line of JSON. The first `sys.argv[1]` get a 503.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service


def attributes(holder):
    return {
        it.key: getattr(it.value, it.value.WhichOneof("value"))
        for it in holder.attributes
    }


def described(span):
    return {
        "name": span.name,
        "trace": span.trace_id.hex(),
        "id": span.span_id.hex(),
        "parent": span.parent_span_id.hex(),
        "start": span.start_time_unix_nano,
        "end": span.end_time_unix_nano,
        "is_error": span.status.code == span.status.STATUS_CODE_ERROR,
        "attributes": attributes(span),
    }


class Receiver(BaseHTTPRequestHandler):
    refusals = int(sys.argv[1])

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        Receiver.refusals -= 1
        self.send_response(503 if Receiver.refusals >= 0 else 200)
        self.send_header("content-length", "0")
        self.end_headers()
        if Receiver.refusals < 0:
            [process] = service.ExportTraceServiceRequest.FromString(
                body
            ).resource_spans
            request = {
                "path": self.path,
                "headers": {
                    name.lower(): value for name, value in self.headers.items()
                },
                "resource": attributes(process.resource),
                "spans": [
                    described(it) for scope in process.scope_spans for it in scope.spans
                ],
            }
            print(json.dumps(request), flush=True)


server = HTTPServer(("127.0.0.1", 0), Receiver)
print(server.server_port, flush=True)
server.serve_forever()
