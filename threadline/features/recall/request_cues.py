"""The English phrases by which a clause of a prompt asks, wonders, turns down or merely tells."""

from threadline.features.recall.clauses import spaced

PROPOSALS = spaced("""
let|lets|can we|could we|should we|shall we|can you|could you|would you|will you|can i|could i|should i|what if
how about|what about|why not|why dont we|why dont you|we should|we could|we can|we need|you should|you could|you can
we might|maybe|perhaps|i want|i need|we want|i like|would like|thinking|i think|wonder|wondering|tempted|time to
go ahead|help me|worth|how do i|how do we|how would we|how can we|how can i|how hard|would it|wouldnt it|make sense
plan is|idea|considering|please|thoughts on|any reason we cant|any reason not|be cool|how do you feel about|pls|plz
vote|my plan|have you considered|love to|reckon|what would it take|be nice|be good|be great|is it possible|leaning
picturing|imagining|fancy|any objection|do you think|hoping|asked for|asking for|suggested|recommends|be crazy
is there a way|can it|could it|would be neat|be neat|lets see|might as well|way to go|is the answer|is what we need
seems like a good|good fit|lets go|is probably to|is to|needs|we better|feel free|shouldnt we|couldnt we|cant we
walk me through|i will|we will
id rather|would rather|can i have
how much work|how much effort|how long would|be a better|just use|would love|id love|id like|better fit|time we
inclined|wants|want to|easiest|simplest|propose|suggest|any chance|keen to|going to|gonna|we have to|ought to
""")
WISHES_OF_OTHERS = ("needs", "wants", "asked for", "asking for", "suggest", "suggested", "recommends", "would like")
PREFACES = spaced("if|when|whenever|once|for|on|in|at|after|before")
ASKING_WHEN = spaced("when did|when was|when is|when does|when do|when will|when are|when were")
OBJECTS = ("it", "them", "the", "a", "an", "their", "its", "all", "everything")
SUBORDINATING = spaced("that|when|if|which|where|whenever|until")
QUESTIONS = spaced("why|what|whats|how|when|where|who|which|did|does|explain|check|tell")
ARTICLE_PHRASES = spaced("the|a|an|our|my|this")
HOPES = spaced("would|might|could|should")  # "Redis would fix this"
OPENERS = spaced("""
ok|okay|so|and|then|now|just|also|hey|hi|actually|first|next|quickly|simply|anyway|well|yes|alright|we|i|you|to|us|me
be|about|of|if|whether|it|is|that|temporarily|finally|probably|really|for now|today|instead|im|honestly|towards|toward
go ahead and|way|fix is|one more thing
""")
ACTIONS = spaced("""
add|use|put|make|set|switch|move|migrate|port|convert|rewrite|write|build|create|implement|introduce|adopt|try|run
store|keep|save|bring|install|enable|disable|turn|change|replace|swap|give|have|allow|send|post|ship|merge|deploy
release|land|push|apply|roll|wrap|spin|stand|wire|hook|pull|split|extract|break|bump|raise|increase|lower|reduce
upgrade|downgrade|pin|remove|delete|drop|skip|do|go|get|start|expose|serve|host|generate|refactor|redo|reimplement
rebuild|integrate|configure|cache|retry|mock|stub|index|load|fetch|poll|parse|render|publish|subscribe|schedule|throw
stick|plug|prototype|spike|pass|speed|scale|call|persist|queue|stream|embed|inline|force|commit|squash|rebase|handle
process|compute|track|require|offer|support|provision|connect|route|back|extend|double|buy|book|order|hire|look into
evaluate|explore|revisit|update|scaffold|kick|cut|model|point|package|deliver|award|cover|copy|hash|encrypt|lock
define|emit|attach|include|pick|fall back|hardcode|bundle|sync|share|mount|catch|ignore|charge|launch|begin|design
draft|rework|redesign|adding|using|need|want|sign|offload|encode|hand|lean|reach|rely|layer|front|consider|rip|yank
ditch|resurrect|restore|revive|sketch|flip|crank|accept|take|combine|fold|mark|text|grab|fork|knock|dump|show|shove
email|log|fill|upload|download|sell|pay|register|shard|sort|group|block|limit|toss|display|return|ask|fail|round|alert
notify|tag|minimize|prompt
seed|follow|provision|preselect|average|reserve|copy
plan|let|bake|overwrite|resubmit|order the|proxy|ping|crawl|scrape|guess|rerun|npm|pip|have the|bring back
slap|open|train|auto|hard code|self|re|lazy|bulk|pre
""")
NOT_ACTIONS = spaced("""
why|what|whats|how|when|where|who|which|did|does|was|were|are|has|explain|describe|document|summarize|summarise|remind
tell|show me|list|find|check|verify|confirm|review|audit|debug|investigate|fix|look at|grep|search|compare|make sure
ensure|close|archive|cancel|estimate|give me a comparison|give me a summary|double check|thank|thanks|quote|print|read
spot why
reply|understand|know|see|note|record|mention|rename|clean|tidy|profile|measure|count|do we|do you|have we|have a look
write up
""")
UPKEEP = spaced("""
test|tests|unit test|unit tests|comment|comments|note|docs|doc|documentation|docstring|adr|readme|changelog|section
paragraph|logging|log line|metric|metrics|lint rule|summary|blog post|explanation|wiki|runbook|typo|link|faq|entry
announcement|email to|message to|message|slide|slides|comparison|ticket|warning|ci check|report on|postmortem
""")
WRITING = spaced("add|write|update|create|draft|put")
QUALIFIERS = spaced("a|an|the|some|short|quick|brief|more|regression|our|up|new|few")
JOINS = spaced("and|so|but|then|because|since|now that|by|while|just")
DENIALS = spaced("""
no|not|dont|never|without|avoid|avoiding|instead of|rather than|away from|ruled out|rejected|against|stop|wont
shouldnt|cant|arent|isnt|didnt|doesnt|nothing|nobody|off of|free of|out of scope|unlike|leftover|remaining|unused
dropped|dropping|ditching|passed on|stay off|keep off|clear of|lost out|on hold|decided against|gave up|abandoned
no longer|rule out
""")
TOPICS = spaced("about|why|whether|saying|explaining|like we|as we|know|mentions|mentioning")
# What comes right before a tool that is being taken up.
ADOPTING = spaced("""
use|using|to|with|in|into|on|onto|add|adding|install|try|adopt|introduce|integrate|up|via|as|for|about|through|behind|by
""")
STATING = spaced("""
is|are|was|were|has|had|keeps|fails|failed|broke|crashed|returns|seems|uses|came|takes|looks|keep|feels|shows|have
does|gets|dies|wont|doesnt|isnt|says|said|its|theres|thats|been|got|mentioned|comes|come out|crashes|breaks|throws
hangs|stops|leaks|times out|goes|seem|feel|look
""")
REMOVALS = spaced(
    "remove|delete|drop|uninstall|get rid of|rip out|strip|take out|"
    "revert|undo|kill|purge|roll back|disable|ditch|yank|retire|tear"
)
HOLDING = spaced("on hold|paused|parked|shelved|on ice|is out|ruled out|was rejected|is gone|off the table")
PREFERRING = spaced("use|pick|choose|prefer|go with")
REPLACING = spaced("replace|swap|replacing")
LEAVING_BEHIND = spaced("old|last|remaining|legacy")
MOVING = spaced("migrate|move|switch|port|convert|change|copy|export|get|moving|switching|migrating|go")
# These ask for whatever the clause before named.
AGREEING = spaced("""
do it|do that|prototype it|swap it in|plug it in|drop it in|bring it in|install it|switch to it|go for it|build it
build that|build one|add it|add that|add one|set it up|set that up|try it|try that|give it a go|give it a try
make it so|make it happen|implement it|implement that|wire it up|use it|use that
""")
ARTICLES = ("the", "a", "an", "our", "all", "every", "each", "this", "these", "those", "some", "my", "it", "up", "out")
TAKING_UP = spaced("""
use|using|switch|move|migrate|port|install|set up|bring in|adopt|integrate|try|convert|rewrite|swap|wire|hook up
spin up|stand up|go with|introduce|redo|rebuild
""")
GOING_AHEAD = spaced("""
ship|merge|deploy|release|land|roll out|kick off|start|resume|do|enable|try|bring back|turn on|hook up|set up|install
use|switch|move
""")
