"""Vanna 2.0.2's own server, set up as its README shows. load.py runs it: DATABASE MODEL_URL PORT."""

# Vanna is installed apart from the type checker.
# mypy: ignore-errors

import sys

from vanna import Agent
from vanna.core.registry import ToolRegistry
from vanna.core.user import RequestContext, User, UserResolver
from vanna.integrations.local.agent_memory import DemoAgentMemory
from vanna.integrations.openai import OpenAILlmService
from vanna.integrations.sqlite import SqliteRunner
from vanna.servers.fastapi import VannaFastAPIServer
from vanna.tools import RunSqlTool


class OneUser(UserResolver):
    async def resolve_user(self, request_context: RequestContext) -> User:
        return User(id="local", group_memberships=["user"])


if __name__ == "__main__":
    database, model_url, port = sys.argv[1:]
    tools = ToolRegistry()
    tools.register_local_tool(RunSqlTool(sql_runner=SqliteRunner(database)), access_groups=[])
    agent = Agent(
        llm_service=OpenAILlmService(model="scripted", api_key="none", base_url=model_url),
        tool_registry=tools,
        user_resolver=OneUser(),
        agent_memory=DemoAgentMemory(),
    )
    # Without its access log, and keeping connections while the other server has its round.
    VannaFastAPIServer(agent).run(
        host="127.0.0.1", port=int(port), log_level="warning", timeout_keep_alive=600
    )
