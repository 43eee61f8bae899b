// OpenCode 2 calls `setup` for each folder. The plugin adds its hooks, and returns what to do at the end.

// By default one background service runs the sessions of every terminal.
const IS_SERVICE = process.argv.includes("--service")
const TURN_ENDS = ["session.execution.succeeded", "session.execution.failed", "session.execution.interrupted"]

// Resolves to a function that gives the variables of a session's terminal, such as THREADLINE_OFF.
// OpenCode shows them only to a command that is about to start, so this asks for one and calls it off.
const terminalReader = async (ctx) => {
  const seen = new Map()
  await ctx.shell.hook("create.before", ({ command, env }) => {
    if (!seen.has(command)) return
    seen.set(command, env)
    throw new Error("threadline only looked at the variables")
  })
  const look = async (sessionID, command) => {
    const shell = (await ctx.tool.list()).find(({ id }) => id === "shell")
    await shell.execute({ command }, { sessionID, progress: async () => {} })
  }
  return async (sessionID) => {
    const command = `: threadline ${crypto.randomUUID()}`
    seen.set(command, process.env)
    if (IS_SERVICE) await harmless(look)(sessionID, command)
    const { OPENCODE_DB, XDG_DATA_HOME } = process.env // these say where the session is saved
    const env = { ...seen.get(command), OPENCODE_DB, XDG_DATA_HOME }
    seen.delete(command)
    return env
  }
}

const describeWith = (ctx, terminalOf) => async (sessionID) => {
  const { location, parentID, fork, time, tokens } = await ctx.session.get({ sessionID })
  const isNew = !time.idle && !tokens.input
  return { folder: location.directory, parentID, isNew, forkedFrom: fork?.sessionID, env: await terminalOf(sessionID) }
}

const ourVariables = (env) => JSON.stringify(Object.entries(env).filter(([name]) => name.startsWith("THREADLINE_")).sort())

// In the service a session outlives its terminal. It starts again in one that tells threadline something else.
const followTerminal = async (sessions, session, env) => {
  if (session.started && ourVariables(env) !== ourVariables(session.env)) await sessions.end(session, "other")
  session.env = env
}

const addContextHooks = async (ctx, sessions, terminalOf) => {
  const recalled = new Map() // by the id of the request

  await ctx.session.hook("prompt", harmless(async ({ sessionID, messageID, prompt, metadata }) => {
    const session = await sessions.learn(sessionID)
    if (session.brief) await followTerminal(sessions, session, await terminalOf(sessionID))
    await sessions.wake(session)
    if (session.top !== session || metadata?.schedule) return
    const { context } = await sessions.hook("prompt", session, { prompt: prompt.text })
    if (context) recalled.set(messageID, context)
  }))

  // Nothing that is added here is saved. A turn can begin with no request, as after /goal or a restart.
  await ctx.session.hook("context", harmless(async ({ sessionID, system, messages }) => {
    await sessions.wake(await sessions.learn(sessionID))
    const brief = await sessions.briefOf(sessionID)
    if (brief) system.push({ type: "text", text: brief })
    for (const message of messages.filter(({ id }) => recalled.has(id))) {
      message.content.push({ type: "text", text: recalled.get(message.id) })
    }
  }))

  await ctx.tool.hook("execute.after", harmless(async ({ tool, sessionID, input, result }) => {
    if (!result) return
    const files = result.output?.applied?.map((file) => file.target) ?? [input?.path]
    const context = await sessions.afterTool(sessionID, tool, files)
    if (context && Array.isArray(result.content)) result.content = [...result.content, { type: "text", text: framed(context) }]
  }))
}

// OpenCode names a command's session only after this hook.
const addShellHook = (ctx, sessions) =>
  ctx.shell.hook("create.before", harmless(async ({ env }) => {
    const set = (id) => {
      delete env.OPENCODE_SESSION_ID
      Object.assign(env, { OPENCODE_SESSION_ID: id, THREADLINE_OPENCODE_SESSION: sessions.get(id)?.top.id ?? id })
      Object.assign(env, { OPENCODE_PID: `${process.pid}`, THREADLINE_OPENCODE_PID: `${process.pid}` })
    }
    Object.defineProperty(env, "OPENCODE_SESSION_ID", { set, enumerable: false, configurable: true })
  }))

// A call that a rule denies never comes here.
const addPermissionHooks = async (ctx, sessions) => {
  const commands = new Map() // the shell calls under way, by id
  await ctx.tool.hook("execute.before", harmless(async (call) => call.tool === "shell" && commands.set(call.id, call)))
  await ctx.tool.hook("execute.after", harmless(async (call) => commands.delete(call.id)))

  const rulesFor = async ({ sessionID, agent }) => {
    const session = await ctx.session.get({ sessionID })
    const { data } = await ctx.agent.get({ agentID: agent ?? session.agent })
    return [...data.permissions, ...(session.permissions ?? [])]
  }

  // The resources are the simple commands of a line, which do not show all that joins them.
  const isOurs = ({ action, resources, source }) => {
    if (action !== "shell") return ALLOWED.tools.includes(action)
    return [commands.get(source?.id)?.input.command ?? "", ...resources].every((text) => ONLY_OURS.test(text.trim()))
  }

  await ctx.permission.hook("evaluate", harmless(async (call) => {
    if (call.effect === "allow" && call.action === "threadline_share_thread") {
      call.effect = "ask" // OpenCode's default is to allow every tool
      const isAimedAtIt = ({ action }) => action !== "*" && matches(action, call.action)
      if ((await rulesFor(call)).findLast(isAimedAtIt)?.effect === "allow") call.effect = "allow"
    } else if (call.effect === "ask" && isOurs(call) && !isOff(sessions.get(call.sessionID).top.env)) {
      const rules = await rulesFor(call)
      if (call.resources.every((resource) => isOnlyAskedInGeneral(rules, call.action, resource))) call.effect = "allow"
    }
  }))
}

const followEvents = async (ctx, sessions) => {
  for await (const { type, data } of ctx.event.subscribe()) {
    const session = sessions.get(data?.sessionID)
    if (!session?.started) continue
    if (TURN_ENDS.includes(type)) sessions.rest(session)
    else if (type === "session.revert.staged" || type === "session.revert.cleared") sessions.hook("stop", session)
    else if (type === "session.compaction.ended") sessions.compacted(session)
    else if (type === "session.retry.scheduled") sessions.retrying(session, data.error.message)
    else if (type === "session.moved") sessions.delete(session.id) // the new folder's plugin takes it up
  }
}

const setup = async (ctx) => {
  if (!ctx.session?.hook) return // version 1 calls this too, with less
  const terminalOf = await terminalReader(ctx)
  const sessions = new Sessions({ describe: describeWith(ctx, terminalOf), oneTerminal: !IS_SERVICE })
  await addContextHooks(ctx, sessions, terminalOf)
  await addShellHook(ctx, sessions)
  await addPermissionHooks(ctx, sessions)
  harmless(followEvents)(ctx, sessions)
  return () => sessions.endAll()
}

export default { id: "threadline", server, setup }
