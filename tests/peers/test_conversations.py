"""The Conversations API, as OpenAI's own package uses it."""

import openai
import pytest

from tests.support import serving

SCHEDULE = "conversations: {main: {replies: [{text: Hello, times: 20}]}}"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        serving(tmp_path_factory.mktemp("serve") / "s.yaml", SCHEDULE) as (url, _),
        openai.OpenAI(
            base_url=f"{url}/v1", api_key="k", max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False)
        ) as client,
    ):
        yield client


def texts(client, conversation, **query):
    return [item.content[0].text for item in client.conversations.items.list(conversation, **query)]


def test_a_session_keeps_its_items_there_and_sends_them_back(client):
    """The calls of the Agents SDK's `OpenAIConversationsSession`."""
    name, items = client.conversations.create(items=[]).id, client.conversations.items
    assert texts(client, name, order="asc") == []
    for number in range(12):
        asked = {"role": "user", "content": str(number)}
        kept = [item.model_dump(exclude_unset=True) for item in items.list(name, order="asc")]
        answer = client.responses.create(model="m", input=[*kept, asked])
        items.create(name, items=[asked, *(item.model_dump(exclude_unset=True) for item in answer.output)])
    assert texts(client, name, order="asc") == [text for number in range(12) for text in (str(number), "Hello")]
    [last] = items.list(name, limit=1, order="desc").data
    assert items.retrieve(last.id, conversation_id=name) == last
    items.delete(last.id, conversation_id=name)
    assert texts(client, name)[:2] == ["11", "Hello"]
    assert client.conversations.delete(name).deleted
    with pytest.raises(openai.NotFoundError):
        items.list(name)


@pytest.mark.parametrize("stream", [False, True])
def test_a_request_that_names_a_conversation_is_added_to_it(client, stream):
    name = client.conversations.create(items=[{"role": "user", "content": "First"}]).id
    list(client.responses.create(model="m", input="Second", conversation={"id": name}, stream=stream))
    assert texts(client, name, order="asc") == ["First", "Second", "Hello"]


def test_a_bad_request_changes_nothing(client):
    item = {"id": "msg_1", "role": "user", "content": "Hi"}
    name = client.conversations.create(items=[item]).id
    with pytest.raises(openai.BadRequestError, match="already in the conversation"):
        client.conversations.items.create(name, items=[item | {"id": "msg_2"}, item])
    with pytest.raises(openai.BadRequestError, match="limit"):
        client.conversations.items.list(name, limit=0)
    assert client.conversations.update(name, metadata={"a": "b"}) == client.conversations.retrieve(name)
    assert texts(client, name) == ["Hi"]
