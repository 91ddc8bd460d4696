"""Histories of an agent whose turns are calls."""

from lab.history import facts
from tests.support import Story

STATUSES = {"finished": "finished", "waiting": "waiting_for_confirmation", "cancelled": "paused"}


class Turns(Story):
    def begin(self, text="", op="send", **fields):
        return self.add(facts.Call, op=op, text=text, is_turn=True, **fields)

    def ask(self, *held, says=(), **fields):
        """A request whose prompt holds these calls and requests, and whose answer comes in these pieces."""
        texts = [each.text for each in held if isinstance(each, facts.Call)]
        request = self.request(*texts, quotes=[each.seq for each in held], text="".join(says), **fields)
        self.history.add(*(facts.Chunk(seq=request.end_seq, request=request.seq, text=each) for each in says))
        return request

    def answer(self, turn, *pieces, ending="finished", **fields):
        """Ends a turn. A piece is a text, or a channel and a text."""
        outcome = {"finished": "ok", "waiting": "ok", "refused": "fail"}.get(ending, "unknown")
        self.end(turn, ending=ending, outcome=outcome, **fields)
        for number, piece in enumerate(pieces):
            channel, text = piece if isinstance(piece, tuple) else ("token", piece)
            self.history.add(facts.Piece(seq=self.seq, call=turn.seq, message=number, channel=channel, text=text))
        status = STATUSES.get(ending, "error")
        self.history.add(facts.Status(seq=self.seq, conversation=turn.conversation, status=status))
        self.wait("settle")
        return turn

    def turn(self, text, *earlier, ending="finished"):
        """A whole turn. Returns its message and the model's answer."""
        send = self.begin(text)
        request = self.ask(*earlier, send, says=[f"About {text}"])
        return self.answer(send, ending=ending), request
