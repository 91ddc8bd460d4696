format: 1
about: A conversation that has too many subscribers closes the next socket with a code that says to try later, and goes on.
exercises: [EXPECT-001]
conversations:
  main: {tools: []}
steps:
  - concurrently:
     - [{connect: o1}, {connect: o2}, {connect: o3}, {connect: o4}, {connect: o5}, {connect: o6}, {connect: o7},
       {connect: o8}, {connect: o9}, {connect: o10}, {connect: o11}, {connect: o12}, {connect: o13}, {connect: o14},
       {connect: o15}, {connect: o16}, {connect: o17}, {connect: o18}, {connect: o19}, {connect: o20}, {connect: o21},
       {connect: o22}, {connect: o23}, {connect: o24}, {connect: o25}, {connect: o26}, {connect: o27}, {connect: o28},
       {connect: o29}, {connect: o30}, {connect: o31}, {connect: o32}, {connect: o33}, {connect: o34}, {connect: o35},
       {connect: o36}, {connect: o37}, {connect: o38}, {connect: o39}, {connect: o40}, {connect: o41}, {connect: o42},
       {connect: o43}, {connect: o44}, {connect: o45}, {connect: o46}, {connect: o47}, {connect: o48}, {connect: o49},
       {connect: o50}]
  - {socket: "/sockets/session/${conversation}", hear: [], closes: 1013, within: 10s}
  - {socket: "/sockets/events/${conversation}", hear: [], closes: 1013, within: 10s}
  - send: Hello
  - settle
  - expect: {status: finished}
