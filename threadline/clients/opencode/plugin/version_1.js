// OpenCode 1 calls `server`, which returns the hooks by name.

const asTyped = ({ text, metadata }) => {
  const command = metadata?.threadlineCommand
  return command ? `/${command.name} ${command.arguments}` : text
}

const rulesIn = (given) => Object.entries(typeof given === "string" ? { "*": given } : (given ?? {}))

const asList = (permission) =>
  rulesIn(permission).flatMap(([action, given]) => rulesIn(given).map(([resource, effect]) => ({ action, resource, effect })))

// Ours go straight after the person's "*", so that their narrower rules still win.
const withOurRules = (given, ours) => {
  const theirs = rulesIn(given)
  const added = ours.filter(([name]) => !theirs.some(([taken]) => taken === name))
  theirs.splice(theirs.findIndex(([name]) => name === "*") + 1, 0, ...added)
  return Object.fromEntries(theirs)
}

// Where the person has chosen to be asked, recording and reading need no prompt. Returns the verbs that this allowed.
const allowOurs = (config) => {
  const theirs = asList(config.permission)
  const verbs = ALLOWED.verbs.filter((verb) => isOnlyAskedInGeneral(theirs, "bash", `threadline ${verb}`))
  const tools = ALLOWED.tools.filter((tool) => isOnlyAskedInGeneral(theirs, tool, "*"))
  const rules = tools.map((tool) => [tool, "allow"])
  if (verbs.length) rules.push(["bash", {}])
  // OpenCode's default is to allow every tool. This comes first, so that any rule of the person's overrides it.
  const permission = { threadline_share_thread: "ask", ...withOurRules(config.permission, rules) }
  const commands = verbs.map((verb) => [`threadline ${verb} *`, "allow"])
  if (verbs.length) permission.bash = withOurRules(permission.bash, commands)
  config.permission = permission
  return verbs
}

const server = async ({ client, directory }) => {
  const loaded = Date.now()
  let allowedVerbs = []

  const describe = async (id) => {
    const { data } = await client.session.get({ path: { id } })
    return { folder: data.directory ?? directory, parentID: data.parentID, isNew: data.time.created >= loaded, env: process.env }
  }

  const show = ({ message }) => {
    if (message) client.tui.showToast({ body: { title: "threadline", message, variant: "info" } }).catch(() => {})
  }

  const sessions = new Sessions({ describe, show, oneTerminal: true })

  const hooks = {
    config: async (config) => {
      if (!isOff(process.env)) allowedVerbs = allowOurs(config)
    },

    // A rule cannot tell `threadline board` from `(threadline board) > file`. With `true` first, OpenCode asks.
    "tool.execute.before": async ({ tool }, { args }) => {
      if (tool !== "bash" || !allowedVerbs.some((verb) => args.command.includes(`threadline ${verb}`))) return
      if (!ONLY_OURS.test(args.command.trim())) args.command = `true; ${args.command}`
    },

    // OpenCode saves only what a command expands to.
    "command.execute.before": async (given, { parts }) => {
      const part = !isOff(process.env) && parts.find((part) => part.type === "text")
      if (part) part.metadata = { ...part.metadata, threadlineCommand: { name: given.command, arguments: given.arguments } }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessions.learn(sessionID)
      await sessions.wake(session)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (session.top !== session || !typed.length) return
      const reply = await sessions.hook("prompt", session, { prompt: typed.map(asTyped).join("\n") })
      const part = { id: `${typed.at(-1).id}t`, sessionID, messageID: message.id, type: "text", synthetic: true }
      if (reply.context) parts.push({ ...part, text: reply.context })
      show(reply)
    },

    // Some models take only one system message.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = await sessions.briefOf(sessionID)
      if (brief) system.push([system.pop(), brief].filter(Boolean).join("\n\n"))
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return
      env.THREADLINE_OPENCODE_SESSION = sessions.get(sessionID)?.top.id ?? sessionID
      env.THREADLINE_OPENCODE_PID = `${process.pid}`
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const files = result.metadata?.files?.map((file) => file.movePath ?? file.filePath) ?? [args?.filePath]
      const context = await sessions.afterTool(sessionID, tool, files)
      if (context && typeof result.output === "string") result.output += `\n\n${framed(context)}`
    },

    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID)
      if (!session?.started) return
      if (type === "session.idle") {
        sessions.rest(session)
      } else if (type === "session.updated" && !session.busy && session.undone !== properties.info.revert?.messageID) {
        session.undone = properties.info.revert?.messageID
        sessions.hook("stop", session) // /undo or /redo
      } else if (type === "session.compacted") {
        sessions.compacted(session)
      } else if (type === "session.status" && properties.status.type === "retry") {
        sessions.retrying(session, properties.status.message)
      }
    },

    dispose: () => sessions.endAll(),
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, harmless(hook)]))
}
