"""A run's log for TensorBoard."""

import time

from solitaire_agents.runs.run import (
    LOGS,
    Run,
)


class Log:
    """Writes figures for TensorBoard, at the step that the run has reached."""

    def __init__(self, run: Run) -> None:
        from tensorboard.compat.proto.event_pb2 import SessionLog
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        self.run = run
        self.writer = EventFileWriter(str(run.folder / LOGS))
        # TensorBoard drops what a killed process logged from this step on, as with `purge_step`.
        self._write(run.steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, figures: dict[str, float]) -> None:
        from tensorboard.plugins.scalar.summary_v2 import scalar_pb

        for name, value in figures.items():
            self._write(self.run.steps, summary=scalar_pb(name, float(value)))

    def _write(self, step: int, **content: object) -> None:
        from tensorboard.compat.proto.event_pb2 import Event

        self.writer.add_event(Event(wall_time=time.time(), step=step, **content))

    def close(self) -> None:
        self.writer.close()
