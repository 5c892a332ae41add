"""Stands in for four model APIs: Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "mock-model"
USAGE = {"input_tokens": 10, "output_tokens": 5}


class ScriptedModel(ThreadingHTTPServer):
    """Makes each tool call, a name and its arguments, in turn. Every other answer is `reply`."""

    def __init__(self, reply, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reply, self.requests, self.has_replied = reply, [], threading.Event()
        self._calls = iter(calls)

    def next_call(self, request):
        """A client also asks on its own account, as for a title, and then offers no tool of the agent's."""
        self.requests.append(request)
        if not is_the_agents(request):
            return None
        if not (call := next(self._calls, None)):
            self.has_replied.set()
        return call


def is_the_agents(request):
    return bool(request.get("tools")) and "session_title" not in json.dumps(request["tools"][0])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.partition("?")[0] != "/v1/models":
            self.send_error(404)
            return
        self.send(json.dumps({"object": "list", "data": [{"id": MODEL, "object": "model"}]}), "application/json")

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # Gemini's method follows the model's name and a colon.
        method = self.path.partition("?")[0].rpartition(":")[2]
        if method not in APIS:
            self.send_error(404)
            return
        request = json.loads(body)
        events = APIS[method](request, uuid.uuid4().hex, self.server.reply, self.server.next_call(request))
        if method == "generateContent" or (method == "/v1/chat/completions" and not request.get("stream")):
            self.send(json.dumps(events[0]), "application/json")
            return
        names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True))
        self.send(stream + ("data: [DONE]\n\n" if method == "/v1/chat/completions" else ""), "text/event-stream")

    def send(self, text, content_type):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def messages(request, an_id, reply, call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    if call:
        block = {"type": "tool_use", "id": f"call_{an_id}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {"id": f"msg_{an_id}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def responses(_request, an_id, reply, call):
    item = {"type": "message", "id": f"msg_{an_id}", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": reply}]
    if call:
        namespace, _, name = call[0].rpartition("__")
        item = {"type": "function_call", "call_id": f"call_{an_id}", "namespace": namespace, "name": name}
        item["arguments"] = json.dumps(call[1])
    return [
        {"type": "response.created", "response": {"id": f"resp_{an_id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{an_id}", "usage": USAGE | {"total_tokens": 15}}},
    ]


def chat_completions(request, an_id, reply, call):
    message = {"role": "assistant", "content": reply}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": f"call_{an_id}", "type": "function", "function": function}]
        message |= {"content": None, "tool_calls": calls}
    key, kind = ("delta", "chat.completion.chunk") if request.get("stream") else ("message", "chat.completion")
    choice = {"index": 0, key: message, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return [{"id": an_id, "object": kind, "created": 1, "model": MODEL, "choices": [choice], "usage": usage}]


def generate_content(_request, an_id, reply, call):
    part = {"functionCall": {"id": f"call_{an_id}", "name": call[0], "args": call[1]}} if call else {"text": reply}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


APIS = {
    "/v1/messages": messages,
    "/v1/responses": responses,
    "/v1/chat/completions": chat_completions,
    "generateContent": generate_content,
    "streamGenerateContent": generate_content,
}
