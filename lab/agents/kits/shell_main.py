"""The shell of our applications. It runs inside the target, and kills its command when it is cancelled."""

import asyncio
import contextlib
import os
import signal


async def run(command: str, folder: str) -> str:
    process = await asyncio.create_subprocess_shell(
        command, cwd=folder, stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT, start_new_session=True
    )
    try:
        output, _ = await process.communicate()
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise
    failure = f"The command failed with code {process.returncode}.\n" if process.returncode else ""
    return failure + output.decode(errors="replace") or "No output."
