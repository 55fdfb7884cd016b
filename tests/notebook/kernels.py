"""A real kernel, with the extension loaded."""

from jupyter_client.manager import start_new_kernel

from tests.processes import programs_under


class Kernel:
    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=str(folder))
        self.run("%load_ext porting_kit")

    def run(self, code):
        """The reply's content, and the contents of the messages that came before it."""
        messages = []
        reply = self.client.execute_interactive(code, timeout=600, output_hook=messages.append)
        return reply["content"], [message["content"] for message in messages]

    def value(self, expression):
        _, outputs = self.run(expression)
        return next(output["data"]["text/plain"] for output in outputs if "data" in output)

    def programs(self):
        return programs_under(self.manager.provisioner.pid)

    def printed(self, code):
        reply, outputs = self.run(code)
        assert reply["status"] == "ok", reply
        return "".join(output.get("text", "") for output in outputs)

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)
