# Mutants of 1.58.2 that no user of the server could notice, by id. The reasons are model-labelled.
ae01c057: The file store that is opened on the next line makes the same folder.
b6719349: It repairs the sizes after outside code has replaced the queue. Every change to the queue in the server keeps them in step.
dcb64c66: Two entries are removed from two dictionaries, with no await between them.
45e5cb13: The field is written and never read.
c51f7529: The conversation, which is its only caller, has just made the same call, and a second one returns at once.
d7a258a6: Only generate_conversation_title calls this function, and no route or other code calls that.
ce500249: It closes a socket whose client has just been seen to disconnect.
5321691b: The close follows a send that failed because the socket was lost, so nobody is there to see when it happens.
bf48a831: The writer still stops, one turn of the loop later. Its subscriptions have ended, and only a log line reads the reason that it sets.
910da7a5: Two lists are emptied under one lock.
84fc5258: For a text of exactly the limit, the function that it goes on to returns that text whole. Only a log line is added.
910993dd: A counter and a flag are set, with no await between them.
e8bb3941: Two routers are added to two different parents.
88828aa2: A name is added to a set, and its definition to a list, both local.
