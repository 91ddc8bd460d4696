format: 1
about: The SDK depends on no other package of the project, and only the server's own services build one another.
exercises: [LAYERS-001]
steps:
  - layers:
      openhands.sdk: []
      openhands.tools: [openhands.sdk]
      openhands.agent_server: [openhands.sdk, openhands.tools]
      openhands.workspace: [openhands.sdk, openhands.tools, openhands.agent_server]
    owners:
      ConversationService: [openhands.agent_server.conversation_service]
      EventService: [openhands.agent_server.conversation_service]
      ConversationLease: [openhands.agent_server.event_service]
      LocalConversation: [openhands.sdk, openhands.tools, openhands.agent_server.event_service]
