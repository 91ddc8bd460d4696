format: 1
about: A tool of the user's own may use the conversation that it is given. It runs another tool, and plays a fork's actions again.
exercises: [EXPECT-001]
servers:
  server: {env: {OH_EXTRA_PYTHON_PATH: .}}
conversations:
  setup:
    tools: []
    files:
      own_tool.py: |
        from pathlib import Path
        from openhands.sdk import Action, LocalConversation, Observation, ToolDefinition, register_tool
        from openhands.sdk.conversation.event_store import EventLog
        from openhands.sdk.io import LocalFileStore
        from openhands.sdk.tool import ToolExecutor
        from openhands.sdk.tool.builtins.think import ThinkAction

        class RehearseAction(Action):
            pass

        class RehearseObservation(Observation):
            pass

        class Rehearse(ToolExecutor):
            def __call__(self, action, conversation):
                folder = Path(conversation.workspace.working_dir, "rehearsal")
                agent = type(conversation.agent)(llm=conversation.agent.llm, tools=[])
                first, second = (LocalConversation(agent.model_copy(), folder / name) for name in ("a", "b"))
                thought = first.execute_tool("think", ThinkAction(thought="Hm.")).text
                for event in conversation.state.events:
                    if getattr(event, "tool_name", "") == "think":
                        second.state.events.append(event.model_copy(update={"parent_id": None}))
                branch = second.state.events.path_to_root(second.state.events.get_id(-1))
                rerun = second.rerun_actions(folder / "log")
                logged = [type(each).__name__ for each in EventLog(LocalFileStore(str(folder / "log")))]
                made = sorted(each.name for each in folder.iterdir())
                return RehearseObservation.from_text(f"{thought} {len(branch)} {rerun} {logged} {made}")

        class RehearseTool(ToolDefinition[RehearseAction, RehearseObservation]):
            @classmethod
            def create(cls, conv_state):
                types = {"action_type": RehearseAction, "observation_type": RehearseObservation}
                return [cls(description="Rehearses.", executor=Rehearse(), **types)]

        register_tool("rehearse", RehearseTool)
  main:
    create: later
    tools: [rehearse]
    with: {tool_module_qualnames: {rehearse: own_tool}}
    replies:
      - calls: [{tool: think, arguments: {thought: First.}}]
      - calls: [{tool: rehearse}]
      - text: Rehearsed.
steps:
  - {request: POST /api/bash/execute_bash_command, body: {command: "cp ${workspace}/own_tool.py ."}, answer: {exit_code: 0}}
  - create: main
  - stop
  - start
  - {send: Rehearse, conversation: main}
  - {settle: , conversation: main}
  - request: GET /api/conversations/${conversation}/events/search?kind=ObservationEvent
    conversation: main
    answer:
      items:
        - {}
        - observation: {content: [{text: "Your thought has been logged. 2 True ['ActionEvent', 'ObservationEvent'] ['a', 'b', 'log']"}]}
