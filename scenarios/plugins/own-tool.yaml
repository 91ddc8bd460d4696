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
        import asyncio
        from pathlib import Path
        from openhands.sdk import Action, LocalConversation, Observation, TextContent, ToolDefinition, register_tool
        from openhands.sdk.conversation.visualizer import DefaultConversationVisualizer
        from openhands.sdk.tool.client_tool import ClientToolSpec
        from openhands.sdk.conversation.event_store import EventLog
        from openhands.sdk.io import LocalFileStore
        from openhands.sdk.tool import ToolExecutor
        from openhands.sdk.tool.builtins.think import ThinkAction

        class RehearseAction(Action):
            pass

        class RehearseObservation(Observation):
            pass

        def outcome(function, *arguments):
            try:
                return function(*arguments)
            except Exception as error:
                return type(error).__name__

        def read(conversation):
            """A log is indexed as a list is, and a branch is cut at its limit."""
            log = conversation.state.events
            ids = [each.id for each in log]
            places = range(-len(ids) - 1, len(ids) + 1)
            wanted = [outcome(ids.__getitem__, place) for place in places]
            yield str([outcome(log.get_id, place) for place in places] == wanted)
            yield str([outcome(lambda place: log[place].id, place) for place in places] == wanted)
            yield str(len(log.path_to_root(ids[-1], limit=1)))

        def own(agent, folder):
            """A conversation of its own has the visualizer, the client's tool and the budget that it is given."""
            shown, tab = DefaultConversationVisualizer(), ClientToolSpec(name="open_tab", description="Opens a tab.")
            options = {"visualizer": shown, "client_tools": [tab], "max_budget_per_run": 0}
            conversation = LocalConversation(agent.model_copy(), folder / "a", **options)
            conversation.send_message("Think")
            asyncio.run(conversation.arun())
            errors = [each.code for each in conversation.state.events if hasattr(each, "code")]
            yield f"{shown.conversation_stats is not None} {'open_tab' in conversation.agent.tools_map} {errors}"
            yield conversation.generate_title()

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
                said = f"{thought} {len(branch)} {rerun} {logged} {made}"
                return RehearseObservation(content=[TextContent(text=each) for each in (said, *read(second), *own(agent, folder))])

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
      - calls: [{tool: think, arguments: {thought: Its own.}}]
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
        - observation:
            content:
              - text: Your thought has been logged. 2 True ['ActionEvent', 'ObservationEvent'] ['a', 'b', 'log']
              - text: "True"
              - text: "True"
              - text: "1"
              - text: True True ['MaxBudgetReached']
              - text: A title
