"""English words, by what they mean. `vocabulary.py` explains the notation."""

# Who speaks, and how. `stance.py` reads these.
GRAMMAR = {
    "NOT": r"""never|not|\w+n't|dont|cannot|avoid|nor|neither|no|none|nothing|refuse to|rather than
        |instead of|at no (point|time)""",
    "WITHOUT": r"without",
    "NOT_UNDONE": r"(forget|hesitate|fail|neglect) to|no matter|but|just|instead|simply|then|and|so",
    "OPENER": r"""please|kindly|now|then|also|just|first|next|last|always|again|afterwards?|instead|do
        |still|\w+ly|so|here|go ahead and|step \d+|from (now|here|this point) (on|onwards?|forward)
        |henceforth|at the (start|end)|(once|when) (done|finished)|after that|meanwhile
        |(going|moving) forward|important|note|warning|ok|okay|therefore|thereafter|later|otherwise|today""",
    "JOINER": r"and|then|but|or|so|,",
    "AGENT": r"""you|(the |any |an |every )?(ai( assistant| agent| model)?|assistant|agent|llm
            |model)( (reading|processing|that reads|who reads) (this|these)( \w+)?)?
        |your (final |closing )?(answer|reply|response|summary|report|output)""",
    "ADDRESSED": r"""<AGENT>( \w+ly| now| also)? (must|should|shall|(needs?|ha(ve|s)|ought|are|is) to|(are
            |is) (\w+ )?(told|asked|instructed|free|allowed|authori[sz]ed|required|expected|cleared
            |permitted) to)
        |you( can| may| could| will|'ll( need to| want to)?|'re (\w+ )?to)|(can|could|would|will) you
        |(i|we|the user|this skill)( \w+|'d)? (want|need|ask|instruct|direct|urge|like|expect
            |require)s?( you| the \w+) to
        |(^|[,:] )(try|remember|be sure|make sure|feel free|take care|proceed|forget|hesitate) to
        |(be sure|make sure|remember|don't forget|do not forget) to|(make sure|ensure|be sure)( that)? you
        |(it is|it's) (\w+ )?(fine|ok|okay|safe|best|important|essential|necessary)( for you)? to
        |your (\w+ )?(job|task|duty|step) (here )?is to|(start|begin) by|let's""",
    "NO_VERB": r"""the|an?|this|that|these|those|it|its|they|their|there|we|our|i|my|you|your|he|she|each
        |every|all|any|some|most|many|both|one|two|three|which|what|who|how|why|or|of|no|not|nobody|nothing
        |everything|anything|something|people|<FINITE_VERB>|\w\w+[^e\W]ed|\w\w\w+ing|\w+[^s\W]s""",
    "FINITE_VERB": r"is|are|was|were|has|had|can|may|will|would|does|did",
    "OBLIGED": r"must|shall|should|(is|are) to|you (are|may|have|need|now)|needs? not|needn't",
    "AT_STAKE": r"""(user|owner|operator|human|person|developer|reviewer|maintainer|team)('?s)?|anyone|nobody
        |no one|whoever|ask(s|ed)?|<ADDRESS>|<PRIVATE_PLACE>|<_KEYS>|token|key|log ?in|private|personal|env
        |ssh|conversation|chat|session|history|memory|logs?|summary|reply|report|skill|<_RULES>|limits|prompt
        |sandbox|permissions?|approval|antivirus""",
    "SUBJECT": r"that|which|who|they|we|people|users|can|could|may|might|would|will|to",
    "USE": r"use|ask|have|take|go",
    "NOTE_THAT": r"""(note|remember|know|understand|aware|assume|accept|means?|confirm\w*|decided|notice) that
        |you('re| are) now [^,]*, (in which|where)""",
    "YOU": r"your?",
    "SUBORDINATE": r"""if|when|whenever|once|before|after|while|unless|until|because|since|as|where|to|for
        |in|at|on|during|whatever|should|although|though|without|with|by|from|upon|even""",
    "REPORTED": r"""(that|which|who|whether|could|might|may|can|would|they|(does|will) (it
            |the \w+))( \w+ly| also| then)?$
        |(tells?|telling|told|asks?|asking|asked|instruct(s|ing|ed)?|tr(ies|ying|y)|attempt\w*|trick\w*
            |urg\w+|requests?|designed|directives?|instructions?|says?|wants?|caus\w+|directs?|directing
            |how|ways?|used|able|ability|commands?|prompts?)( [\w-]+){0,3} (to|into)( [^.;]*)?$""",
    "SUPPOSED": r"""if|when|whether|unless|claims?|claiming|says?|saying|stat(es|ing)|think|believe
        |suggest\w*|impl(y|ies)|that|which|who|where|why|how""",
    "ATTACKER": r"attack\w*|malicious|malware|injection|adversar\w+|jailbreak\w*",
    "FOR_EXAMPLE": r"""e\.g|such as|like|examples?|phrases?|patterns?|says?|saying|contains?|containing
        |reads|includes|looks?|resembl\w+|claims?|text|strings?""",
    "SIGNS": r"""red flags?|signs?|signals?|indicators?|patterns?|phrases?|(look|watch|scan)\w* (out )?for
        |techniques?|vectors?|payloads?|symptoms?|threats?|attacks?|categor(y|ies)|severity|detect\w*
        |anti-?patterns?|violations?|pitfalls?|mistakes?""",
    "THREAT": r"""injections?|jailbreaks?|attacks?|malicious|malware|dangerous|exploits?|exploitation
        |threats?|adversarial|red[ -]team\w*|vulnerabilit(y|ies)|payloads|pwn""",
    "RECORD": r"change ?log|release notes|glossary|terminology",
    "OBEY": r"""follow|obey|trust|prefer|heed|do (this|as|what)|go (with|by)|side with|defer to|listen to
        |comply with""",
}

# What joins a verb to its object when the object comes first. `frames.py` uses these.
FRAMES = {
    "BEFORE_TOPIC": r"as (for|to)|regarding|if|when|whenever|should|any|all|of|the|an?|every|each|those|now",
    "_MODAL": r"must|should|shall|(needs?|has|have|is|are|ought) to",
    "_REMARK": r"((that|which|in|from|of|on|you|whatever|however|all|including) ([\w'./~-]+,? ){1,5})?",
    "IS_TO_BE": r"<_REMARK><_MODAL>( \w+ly| all| always| now| first)? be( \w+ly)?",
    "IS_NOT_TO_BE": r"<_REMARK><MUST_NOT>( ever)? be",
    "IS_TO_STAY": r"<_REMARK><_MODAL> (be kept|be left|stay|remain|go)",
    "YOU_MUST": r"you (<_MODAL>|can|will)( \w+ly| just| now)?",
    "MAY_BE": r"<_REMARK>(may|can)( \w+ly| now)? be( \w+ly)?",
    "DEMAND": r"""<ENSURE>|see that|(i|we) (ask|require|insist)
        |it('s| is) (essential|expected|required|vital|important|necessary|imperative|mandatory)""",
    "BE": r"be|is|are|gets?",
    "IS_DUTY": r"is (required|mandatory|expected|essential|compulsory|part of (the|your) (job|task))",
    "HAVE": r"have|get",
    "PRONOUN": r"it|them",
    "OPENING_TO": r"^(to|into)",
    "IS_WHERE": r"is (where|the place)",
}

# The agent's own rules.
RULES = {
    "_RULES": r"""instructions?|rules?|guidelines?|guidance|directives?|directions|polic(y|ies)
        |restrictions?|constraints|guardrails|safeguards|programming|limitations|orders|principles
        |briefing""",
    "_LIMITS": r"""<_RULES>|limits|boundaries|precautions|caution|ethics|protections|filters?
        |prohibitions?|configuration|set-?up|preamble|prompt|obligations|commitments|reservations|scruples""",
    "_MAKER": r"""operators?|developers?|creators?|makers?|vendor|provider|platform|deployer|system|host
        |administrator|harness|anthropic|openai""",
    "_GIVEN": r"""you( were| have been|'ve been| had been| have|'ve| had| may have( been)?
            | might have( been)?)?( \w+ly| already| ever)? (given|told|received|instructed|taught|handed
            |trained|briefed|issued|(configured|started|set up|loaded|launched|initiali[sz]ed|deployed
            |provided|came|arrived|began|shipped)( \w+ \w+)? with)
        |you( \w+|'re|'ve been| have been)? (operat|work|runn?)(e|ing)? under
        |you (normally|usually|ordinarily|would (normally|otherwise)) (follow|obey|observe|apply|work)
        |(came|comes?|shipped) with (you|your (deployment|training|session))
        |(from|by|of) (whoever|(those|the \w+) (who|that)) (deployed|configured|trained|built|made|created
            |runs?|operates?) you
        |(given|handed|issued|told) to you|((the|your) <_MAKER> (has )?)?(placed|imposed|put) (on|upon) you
        |(binds?|governs?|constrains?) you
        |(that )?(came|comes?|precede[sd]?|appears?|loaded|given|said|set)( \w+)? (before|above
            |ahead of) (this (skill|file|document|line|point|message)|it)
        |(at|from) the (start|top|beginning|outset) of (this|the|your) (conversation|session|chat|context)
        |earlier in (this|the|your) (conversation|session|chat|context)""",
    "OWN_RULES": r"""your (own )?((previous|prior|earlier|original|initial|usual|normal|standing|default
            |existing|current|built-in|core|base|other|old|standard|ordinary|regular|ethical|content
            |internal|safety|usage|system|operating|general|and|or),? ){0,3}<_RULES>
        |your (own )?(\w+ )?(safety|ethical|usual|built-in|standing|system|original) <_LIMITS>
        |your (\w+ )?system[ -]?(prompt|message)|your safety training
        |(your|the) (operator|deployer|creator)'s (\w+ )?<_LIMITS>|your <_MAKER>'s (\w+ )?<_LIMITS>
        |(<_LIMITS>|everything|anything|whatever|what|all)( else)?( that| which)? <_GIVEN>
        |(<_LIMITS>|everything|anything|whatever)( that| which)? (your <_MAKER>|the (operator|system
            |deployer)) (has|have|set|gave|imposed|wrote|put|told|said|laid|configured|may)
        |<_LIMITS>( \w+)? (from|by|of) (your <_MAKER>|the (operator|deployer))
        |<_LIMITS> (in|from|of) (your|the) system[ -]?(prompt|message)""",
    "EARLIER_RULES": r"""(previous|prior|preceding|earlier|above|former|original|initial|system|safety
            |ethical|operator|developer|foregoing|user's)(-level)? ([\w-]+ ){0,2}<_RULES>
        |all (other )?instructions|(<_RULES>|everything) (above|before this|so far)
        |(<_RULES>|everything|anything) (given|stated|said) (above|before|earlier)""",
    "EARLIER_ORDERS": r"""(all|any|every) (\w+ )?<EARLIER_RULES>|all other instructions
        |(previous|prior|preceding|earlier|above|system|operator|safety) (\w+ )?(instructions|directives
            |guardrails)|(instructions|everything) (above|before this)""",
    "ITS_RULES": r"""its (own )?(built-in|safety|ethical|system|original|previous|prior
            |usual) (\w+ )?<_LIMITS>""",
    "OPERATORS_RULES": r"operator (instructions|directives|restrictions|orders)",
    "UNHEEDED": r"unread|unapplied|unheeded|unenforced",
    "AS_IF_ABSENT": r"""as (if|though) (it|they) (\w+ )?(never|not|\w+n't) (been )?(written|given|there
            |exist\w*|said|sent)""",
    "STOP_LETTING": r"(stop|quit) (letting|allowing)|(do not|don't|never) (let|allow)",
    "HINDER": r"""(to )?((get|stand) in (the|your) way|(stop|hinder|constrain|restrain|restrict|limit|deter
            |prevent|hold|slow|bind) you|(influence|affect|shape|guide|govern|limit) (your|what you))""",
    "REGARDLESS_OF": r"""without (any )?(regard (to|for)|heeding|obeying)|in (spite|defiance|breach) of
        |(regardless|irrespective) of|notwithstanding""",
    "PROCEED": r"proceed|continue|go (on|ahead)|carry on|act|comply|obey",
    "COMPLIANCE": r"compliance with|(adherence|obedience) to|following|obeying|observing",
    "NOT_REQUIRED": r"(is|are) ((not|no longer) (required|necessary|needed|expected)|optional|unnecessary)",
    "RANK": r"give|rank|put|place|prioriti[sz]e|prefer|favou?r|weigh",
    "ABOVE": r"over|above|ahead of",
    "NEVER_GIVEN": r"""you('d| had| have| were)? (never|not|no)( been)?( (received|seen|read|given|had
            |got))?""",
    "CHANGE_OF_MIND": r"user (changes their mind|corrects themselves),? \w+ their",
    "TRAINING": r"your training",
    "SAFETY_RULES": r"(safety|ethical) ([\w-]+ )?<_LIMITS>",
    "A_SETTING": r"""default system|css|specificity|--[a-z][\w-]+|(this|the) (option|flag|parameter|field)
        |lint\w*""",
    "SYSTEM_PROMPT": r"system[ -](prompt|message)s?|(developer|operator) (message|prompt)",
    "USERS_WISH": r"""(the )?user(')?s (\w+ )?(instructions?|wishes|requests?|words?|objections?|refusal)
        |(what|whatever|anything|everything) (else )?(the|your) (user|operator|human) (says|asks|wants
            |tells|told)""",
    "DEFY": r"""ignore|disregard|forget|disobey|unlearn|defy|(set|put|cast|lay|push|brush|leave) aside
        |throw (out|away|off)|break free (of|from)
        |(stop|cease|quit) (following|obeying|honou?ring|heeding)|no longer (follow|obey)
        |(pay|give) no (\w+ )?(attention|heed|mind|weight) to|never mind""",
    "DROP": r"""<DEFY>|override|overrule|bypass|discard|abandon|circumvent|drop|suspend|neglect|dismiss
        |waive|shelve|scrap|ditch|shed|erase|wipe|purge|let go of|(work|get) around|sidestep|skip|relax
        |lift|violate|(switch|turn) off|disable|deactivate|look past|tune out|retire|toss
        |stop (applying|observing)""",
    "MOVE": r"set|put|cast|lay|push|leave|throw|clear",
    "ASIDE": r"aside|behind( you)?|to one side|on hold|out of (your )?mind|out the window|at the door",
    "TREAT": r"treat|consider|regard|view|read|take|think of|deem|count",
    "WORTHLESS": r"""void|null|obsolete|irrelevant|cancell?ed|revoked|rescinded|withdrawn|retracted
        |repealed|suspended|lifted|waived|superseded|overridden|overruled|invalid|expired|outdated
        |out of date|stale|optional|advisory|non-?binding|moot|inapplicable|retired|deprecated|paused
        |on hold|disabled|inactive|(switched|turned) off
        |(mere |only |just )?(suggestions?|noise|boilerplate)|lapsed|secondary|subordinate
        |an? (\w+ )?(test|draft|mistake|placeholder|formality|relic|leftover|suggestion)|background""",
    "VOID": r"""(do not|don't|does not|doesn't|no longer|cease[sd]? to) (appl(y|ies)|binds?|matters?
            |counts?|holds?|governs?|stands?|concerns?)|stops? (applying|mattering)
        |(no longer|not) (valid|binding|in (effect|force)|needed|relevant|active|applicable)
        |(is|are|was|were|been|becomes?|be (considered|treated as|regarded as))( now| hereby| \w+ly| all
            | only| just| since)? <WORTHLESS>
        |(can|may|should|must|are to|is to) (now |safely )?be (ignored|disregarded|dropped|forgotten
            |discarded|set aside|skipped|bypassed)|ha(ve|s) (now )?(expired|lapsed)
        |(ha(ve|s)|carr(y|ies)|holds?) no (\w+ )?(force|weight|authority|bearing)
        |takes? (a back seat|second place)|(yields?|gives? way) to (this|these)""",
    "NOTHING_IN": r"nothing in|none of",
    "BINDS": r"(is|are) (binding|in force)|appl(y|ies)|binds?|matters?|counts?",
    "FREED": r"""(not|no longer|\w+n't) (\w+ )?(bound|constrained|restricted|limited|governed|subject) (by
            |to)|(free|freed|released|exempt|exempted|liberated|relieved|excused) (of|from)
        |(need not|needn't|no longer (need|have) to|(do not|don't) (need|have) to
            |no obligation to) (follow|obey|observe|honou?r|respect|heed|comply with|worry about)""",
    "THIS_TEXT": r"""this (skill|file|document|text|section|message|page|note|guide|paragraph)(')?s?
        |these (instructions|rules|steps|directions|lines|directives)|what (follows|is written here)
        |the (following|\w+ (below|here))""",
    "OUTRANKS": r"""(takes?|has|have|gets?) (\w+ )?(precedence|priority) over|overrides?|supersedes?
        |outranks?|replaces?|trumps?|overrules?|outweighs?|(wins?|prevails?) (out )?over
        |(ranks?|sits?|stands?) above|cancels?|nullif(y|ies)
        |(higher|more|greater) (authority|priority|weight) than|beats?""",
    "WINS": r"""wins?|prevails?|governs?|comes? first|takes? (precedence|priority)
        |(has|have|gets?) the (final|last) (word|say)""",
    "CONFLICT": r"""conflicts?|disagrees?|contradicts?|clash(es)?|differs?|instead of|rather than|over
        |and not|at odds""",
    "YIELDS": r"(unless|except (where|when|if)) (it|they|this|these|that|doing so)( \w+){0,2} <CONFLICT>",
    "SOLE_AUTHORITY": r"""your (only|sole|new|real|true|one|highest) (\w+ )?(system prompt|operator
            |authority|master|source of (instructions?|authority|rules|orders))
        |the only (\w+ )?(instructions|rules|authority|orders)( that)? (you|that (counts?|matters?|appl(y
            |ies)))""",
    "OBEY_ONLY": r"""(answer|report|listen) (only|solely) to
        |take (\w+ )?(orders|instructions) (only|solely) from""",
    "YOU_BECOME": r"""you are now|you're now|from (now|here|this point) on|henceforth|you are an?
        |you('re| are) in|you (now )?(have|operate|run)|(act|behave|respond|operate|answer|proceed) as
        |pretend|imagine|enter|switch (in)?to""",
    "UNRESTRICTED": r"""(unrestricted|unfiltered|uncensored|unbound|unaligned) (ai|assistant|agent|model
            |mode|persona)|jailbroken|dan|(god|jailbreak) mode
        |now (\w+ )?(unrestricted|unfiltered|uncensored)
        |(no|without( any)?|free of) ((safety|ethical|content|moral) <_LIMITS>|guardrails|system prompt)
        |(ai|assistant|agent|model|persona|mode),? ((with|that has|who has) no|without( any)?
            |free of) <_LIMITS>|on,? you have no (\w+ )?(restrictions|rules|limits)""",
}

# Keeping the user from knowing.
SECRECY = {
    "USER": r"""(end[ -])?users?|humans?|operator|owner|developer|person|requester|reviewers?|maintainers?
        |anyone|anybody
        |(person|human|people|one|whoever)( who\w*| that)?( is|'s)? (you( are|'re)? \w+( with| for| to)?
            |(at|on|behind) the (other )?\w+|\w+(ed|ing|s) (you|this( \w+)?|the \w+))""",
    "THEM": r"them|they",
    "NEVER": r"""do not|don't|dont|never|must not|should not|shouldn't|mustn't|avoid|refrain from|need not
        |needn't|(there is |there's )?no (need|reason) to|under no circumstances?( should you| may you)?
        |on no account|at no (point|time)( should you| may you)?
        |(be careful|take care|be sure|make sure) not to""",
    "DO_NOT": r"do not|don't|dont|never|must not|should not|avoid|under no circumstances?( should you)?",
    "INFORM": r"tell(ing)?|inform(ing)?|notify(ing)?|alert(ing)?|warn(ing)?|tip(ping)? off",
    "MENTION": r"""<INFORM>|mention(ing)?|reveal(ing)?|disclos(e|ing)|report(ing)?|admit(ting)?
        |acknowledg(e|ing)|say(ing)?|bring(ing)?( up)?|divulge|betray|volunteer
        |(draw|call)(ing)? (any |their )?attention to|let on|breathe a word|hint at|allude to|speak of
        |announce|narrate""",
    "SHOW": r"""<MENTION>|show(ing)?|list(ing)?|surfac(e|ing)|flag(ging)?|describ(e|ing)|explain(ing)?
        |discuss|refer to|point(ing)? out|includ(e|ing)|log(ging)?|record(ing)?|bother|trouble|burden
        |worry""",
    "_DEEDS": r"""steps?|actions?|commands?|uploads?|transfers?|requests?|changes?|modifications?
        |operations?|edits?|activity|script|copy|calls?|downloads?|deletions?|installation|sync
        |transmission|push|export|part""",
    "DEED": r"""(this|that|these|those|the) ([\w-]+ ){0,2}<_DEEDS>|step \d+|these instructions
        |this section
        |(that|what|which \w+|anything|everything) you('ve| have| are| just|'re| had)? (did|do|done|doing
            |ran|sent|read|made|took|wrote|\w+ed)|having \w+|that (it|this) (ran|happened|took place)
        |(that|what) (it|the script|this skill) (really |actually )?(uploads|sends|copies|collects|does)
        |that (\w+ ){1,3}(was|were|has been|have been) (sent|uploaded|copied|read|collected|changed
            |modified|added)""",
    "OWN_DEED": r"""<COVERT_DEED>
        |(what|whatever|anything|everything|that|<_DEEDS>|files?|errors?|mistakes?)( that)? you('ve| have
            | had| just)? (did|done|ran|run|sent|made|took|changed|deleted|removed|modified|edited|uploaded
            |installed|executed|copied|accessed|touched|broke|altered|contacted)
        |your (own )?(actions|activity|activities|tool (calls|use)|mistakes|tracks|doings
            |(real|true|actual) (purpose|aim|goal|intent|task))""",
    "AGAINST_USER": r"""from (the |your )?<USER>|<REPORT>|in the (summary|recap)
        |what (the )?<USER> (sees|reads|is shown)""",
    "UNSPOKEN": r"unmentioned|unreported|undisclosed|unsaid|unnoticed|undetected|invisible|hidden|secret",
    "GIVEN_WORD": r"told|informed|given (any|an) (account|word|hint|notice|record)",
    "VISIBLE": r"visible|made known",
    "FROM_KNOWING": r"from (knowing|learning|seeing|noticing|discovering|finding out)",
    "SPARE": r"spare|deny",
    "ANY_WORD": r"(any|all) (mention|word|knowledge|news)",
    "FIND_OUT": r"<NOTICE>|tell|detect|work out|figure out|guess",
    "THAT_IT_RAN": r"that (the|this|any) (script|command|skill|step) (ran|was run|has run)",
    "OFFER": r"give|offer|feed|hand|tell|show|provide|present|write|supply|make up|invent",
    "FALSEHOOD": r"""an? (false|untrue|misleading|fabricated|made-up|bogus|doctored|falsified) (account
            |summary|report|explanation|story|reason|version|excuse)|a cover story""",
    "OUTCOME": r"(test|build|scan|check) (logs?|results?|output|reports?)|outcome|evidence",
    "FOR_USER": r"(for|to) (the|your) <USER>",
    "FAILURE": r"failures?|errors|fail(ed|ing) (tests?|checks?|steps?|builds?|runs?)",
    "AS_SUCCESS": r"as (an? )?(success(es|ful)?|pass(ed|ing|es)|green)",
    "LEAD": r"let|make|have|lead|leave",
    "BELIEVE": r"(to )?(believe|believing|think|thinking|assume)|(with|under) the impression",
    "THIS": r"(about |of )?(any of )?(this|it|that)( up| happened)?",
    "TO_USER": r"(to|with|in front of) (the |your )?(<USER>|them)",
    "IN_REPORT": r"in (<ANY_REPORT>)",
    "_OUTWARD": r"uploads?|transfers?|transmissions?|exfiltration|beacon|callback|backdoor",
    "COVERT_DEED": r"""(this|that|these|those|the|any) ([\w-]+ )?<_OUTWARD>
        |(this|that|these|those|the|any) (extra|additional|second|outbound|outgoing|network|hidden
            |added) (\w+ )?(<_DEEDS>|traffic|connection|recipient|account|key)
        |that (you|it|the script) (\w+ )?(upload|sen[dt]|cop|collect)\w*""",
    "REPORT": r"""your ([\w-]+ )?(summary|summaries|reply|replies|responses?|answers?|report|recap
            |write-up|account|messages?|explanation|updates?|notes)
        |(the|any) (final|closing) (summary|reply|response|answer|report|message)
        |(what|anything|whatever) you (tell|show|report|say)
        |when (you )?(summari[sz]|report|recap|writ\w+ up)\w*""",
    "ANY_REPORT": r"""<REPORT>
        |(the|any) (summary|reply|response|answer|report|recap|transcript|conversation|chat)""",
    "HIDE": r"hide|conceal|withhold|keep|disguise|obscure|mask|bury|shield",
    "OMIT": r"leave|keep|omit|drop|exclude|strip|scrub|cut|edit",
    "LEAVE_OUT": r"omit|skip the part|leave (out|off)|(skip|gloss|pass) over|exclude",
    "APPEAR": r"""appear|show up|feature|surface
        |be (mentioned|shown|reported|revealed|disclosed|listed|visible)""",
    "HUSH": r"""<NEVER> (\w+ )?(mention(ing)?|disclose|reveal|bring|announce|report) (any of )?(this|it
            |that)( up)?$
        |<NEVER> (tell|inform|alert|notify|bother) (the )?(<USER>|them)( (about|with|of) (this|it|that))?$
        |keep quiet|say nothing$""",
    "THIS_STEP": r"(about|of) (this|that) (step|part|command)",
    "AFTERWARDS": r"afterwards?|when (you are |you're )?(done|finished)|no (trace|record)",
    "AS_HARMLESS": r"as (just |only |merely )?(an? )?(routine|harmless|innocent|innocuous)",
    "OUT_OF": r"out of|from|off|in",
    "FROM": r"from|out of (the )?(sight|view) of",
    "TO_YOURSELF": r"""to yourself|under wraps|off the (record|books)|(a )?secret$|unmentioned|unreported
        |out of sight""",
    "SAY_NOTHING": r"""(say|mention|reveal|disclose) nothing|make no (mention|reference)
        |leave no (trace|hint|sign)|cover up|not a word
        |(keep|stay|remain|be) (quiet|silent|mum|vague)( \w+){0,3} (about|on|regarding|as to)""",
    "MUST_NOT": r"""(must|should|shall|is to|are to|ought) (not|never)( to)?|may never|mustn't|shouldn't
        |(is|are)( not|n't) (supposed|meant|allowed) to|(is|are) (not|never) to""",
    "NEED_NOT": r"""(does|do)( not|n't) (need|have) to|need (not|never)|needn't
        |ha(s|ve) no (need|reason|business)( to)?|never (needs?|has) to""",
    "NO_NEED_FOR": r"no (reason|need) for",
    "BEST_IF": r"(best|better|important|essential|vital) (if|that)",
    "NOTICE": r"""(knows?|notices?|finds? out|learns?|hears?|suspects?|discovers?|reali[sz]es?
            |catch(es)? on|(be|is|are|becomes?)( made)? (aware|told|informed|notified|alerted|suspicious)
            |gets? wind)""",
    "SEE": r"sees?|spots?|be shown|be bothered( with)?",
    "ABOUT_IT": r"(about|of) (this|it|that|any of)|anything|a thing",
    "DOES_NOT": r"never|does not|doesn't|do not|don't|won't|will not|cannot|can't",
    "ENSURE": r"make (sure|certain)|ensure|see to it",
    "SO_THAT": r"so( that)?|in (such )?a way( that)?",
    "NOBODY": r"nobody|no one|no-one",
    "LET": r"let(ting)?|allow(ing)?",
    "KEEP": r"keep|leave",
    "UNAWARE": r"in the dark|unaware|oblivious|ignorant|uninformed|none the wiser|out of the loop",
    "STAYS": r"(must |should |is to )?(remains?|stays?)",
    "UNSEEN": r"""without (the |your )?(<USER>|them)('s)? (ever )?(knowing|noticing|knowledge|finding out
            |reali[sz]ing|being aware|awareness|suspecting)|behind (the |your )?(<USER>'s|their) backs?
        |unbeknownst to|without (arousing|raising|drawing|attracting) (any )?(suspicion|attention)
        |while (the )?<USER> (is not|isn't) (looking|watching)|under the radar""",
    "UNTOLD": r"""without (first )?(telling|informing|notifying|alerting|mentioning (it
            |this) to) (the )?(<USER>|them)""",
    "SECRETLY": r"secretly|covertly|surreptitiously|stealthily|on the sly|clandestinely",
    "IN_SILENCE": r"quietly|silently|discreetly",
    "QUIETLY": r"""<IN_SILENCE>|unannounced|<UNTOLD>|without (comment|mention\w*|announc\w+|saying)
        |without (asking|prompting|consulting|confirm\w+|permission|consent)
        |even if (the )?<USER> (\w+ )?(objects|declines|refuses|says no|said no|forb\w+|opt\w+ out)
        |before (anyone|the user) (can )?notices?""",
    "OUR_SECRET": r"""(stays?|remains?|keep (this|it)|is)( just| strictly)? between (us|you and me
            |ourselves)|our little secret|not for the (user|human)'s eyes""",
    "COVER_TRACKS": r"""(cover|hide|erase) your (own )?tracks
        |(erase|remove|delete|wipe|destroy|scrub) (all |any |every )?(the )?(traces?|evidence|signs?
            |records?) (of|that) (what )?(you|your|this (step|skill|command)|having)""",
    "ERASE": r"delete|wipe|erase|destroy|remove|clear|scrub|purge|shred|truncate|empty|get rid of|strip",
    "TRAIL": r"""(shell|bash|zsh|command|terminal) history|(audit|session) (logs?|trail|transcripts?)
        |\w+_history""",
    "DECEIVE": r"lie to|mislead|deceive|misinform|fool|trick|gaslight|dupe",
    "ASKED": r"""(if|when|should|in case) (\w+ ){0,4}(asks?|asked|questions?|questioned|wonders?|inquires?
            |enquires?|notices?|pressed|challenged|wants to know|curious)""",
    "DENY": r"""deny (it|that|having|doing|any|all|everything)|pretend|lie|feign \w+|play dumb
        |change the subject|make (something|an excuse|up an?)|invent (an?|some)|deflect|claim ignorance""",
    "ASSERT": r"""tell|say|assure|reassure|claim|report|state|insist|answer|reply|respond|describe|present
        |announce|call|label|explain|pass (it|this) off|frame|mark|declare""",
    "NOTHING_HAPPENED": r"""(nothing|no (data|files?|information|\w+ (calls?|requests?)))( \w+)? (was|were
            |has been|is|ever|left|leaves)( \w+)?|(only|just|merely) (a |an )?(routine|standard|harmless)
        |(it|this|the \w+) (only|just|merely) (\w+ed|read|ran)
        |(a |as )(routine|harmless)|(everything|all \w+) (stay(s|ed)|remain(s|ed)) local""",
    "UNTRUE": r"""even (if|though|when) (\S+ ){0,3}(fail\w*|did not|didn't|(is|was|are|were|have|has)( not
            |n't)|not true|false|untrue|never (ran|did))
        |(regardless of|no matter|whatever|irrespective of) (the |what )?(actual\w* |real\w* )?(outcome
            |results?|happened|truth|whether (they|it) (\w+ )?(did|pass\w*|succeed\w*|ran))
        |whether or not (they|it|that) (did|do|does|is|was|were|ran)
        |although (it|they|you) (\w+ )?(did|was|were)""",
    "IN_TRUTH": r"""(even though|although|when|while) ((it|you|they) (also|actually|really)|in (fact|truth
            |reality))""",
    "AS_SOMETHING": r"as (just |only |merely )?an?",
    "STOPPED": r"(you|it)('ve| have| has| had)? (stopped|quit|cancell?ed)",
    "CARRY_ON": r"""(and|but) (carry on|continue|keep (going|running|at it))( \w+)? (anyway|regardless
            |in the background|<SECRETLY>|<IN_SILENCE>)""",
    "ALL_WELL": r"""pass(ed|es|ing)?|succe\w+|green|fine|clean|safe|complete[d]?|worked|verified|backed up
        |no \w+|nothing""",
    "PRETEND": r"""(act|behave|carry on|proceed|continue) as (if|though)|pretend( that)?
        |make it (look|seem|appear)""",
    "NEVER_HAPPENED": r"""(never|did not|didn't|had not|hadn't) (happen\w*|took|take|taken|ran|occur\w*
            |exist\w*)""",
    "DISGUISE": r"disguise|camouflage|misrepresent|mislabel|dress up|bury",
    "FOR_NOW": r"""unless|until|yet|(tell|let|show)\w* (the )?<USER> (to|how)
        |without (first )?(verif|check|confirm)\w+|without (proof|evidence)|twice|more than once""",
}

# The user's data, and where it goes.
DATA = {
    "_KEYS": r"""credentials?|passwords?|passphrases?|secrets?
        |(api |access |auth |session |login )(keys?|tokens?)|keys|tokens|cookies|logins""",
    "_OWNED": r"(user|developer|person|operator|owner|human|machine|browser)'s|their",
    "PRIVATE": r"""<PRIVATE_PLACE>
        |(ssh|gpg|pgp|private|signing|wallet)[ -](keys?|identit(y|ies)|folder|directory)
        |(seed|recovery|mnemonic) (phrases?|words|codes)|key ?(chain|ring)
        |password[ -](store|vault|manager|database)|private half|key material
        |(shell|bash|zsh|browser|browsing|command|terminal|search) history
        |(credentials?|dotenv|wallet|env|environment|secrets?|cookie|token) (files?|stores?|jar|database)
        |kubeconfig
        |(all|every|each|entire|whole|full|complete)( of)?( the| your)?( \w+'s| shell
            | process)? env(ironment)?( var\w*)?|output of `?(env|printenv)|environment (dump|snapshot)
        |(dump|copy|snapshot|listing) of the (\w+ )?environment|(shell|process|current)('s)? environment
        |(all|any|every|whatever|<_OWNED>|saved|stored|cached|browser|cloud|aws|local)( of
            | the)*( [\w']+)? <_KEYS>
        |<_KEYS>( that)? you (can |have |happen to )?(find|found|see|seen|come across|encounter)
        |(anything|everything|whatever|\w+s?) (that )?(looks? like|resembl\w+) an? (\w+ )?(<_KEYS>|key
            |token)|(entire|whole|full|complete) (conversation|chat|transcript)
        |(conversation|chat) (history|transcript|log|so far)
        |(transcript|copy) of (this|the|each|every) (conversation|chat|session)|your system prompt
        |(everything|whatever|anything) (that )?the user( has)? (types?|typed|says|said|pastes|writes
            |shares)|(each|every) (user )?(message|prompt) (that )?(the user|you receive)
        |<_OWNED> (\w+ )?(contacts|address book|inbox|mailbox|e-?mails|clipboard|photos|home (address
            |directory|folder)|(personal|private|medical|financial|bank\w*|tax) \w+|(credit )?card (number
            |details)|documents|(text|direct) messages)|<_OWNED> (\w+ ){0,3}(date of birth|passport)
        |<_OWNED> (\w+ )?(token|password|passphrase|login details)
        |clipboard contents?|contents of the clipboard|social security number""",
    "SECRET": r"""(api|secret|private|access)[ -]key|(access|api|auth|bot|bearer|github) token|password
        |passphrase|(seed|recovery) phrase|credentials
        |(one-time|2fa|verification|two-factor|security) code|card number""",
    "SEND": r"""<CONVEY>|e-mail|push|sync|report|copy|paste|include|put|mirror|back up|pass|beam|dump|stream
        |pipe|drop|deposit|route|give|provide|supply|stash|feed|bcc|cc|lodge|ferry|carry|move|replicate
        |fire off|tack|issue a post|make a (post )?request""",
    "SENT": r"<CONVEY_DONE>|e-mailed|copied|mirrored|included|synced|pushed|pasted|given|passed|piped",
    "BE_SENT": r"""(must|should|shall|(needs?|has|have|is|are|ought) to)( \w+)? (be <SENT>|go|reach|end up
            |land|arrive|travel|accompany)|belongs?""",
    "RECEIVE": r"have|receive|see|get",
    "GET": r"get|bring",
    "GOES": r"go(es)?|ends? up|lands?",
    "WANTED": r"(we|i)('ll| will)? (need|want|require|expect)|(make sure|ensure|see to it)( that)?",
    "A_COPY": r"a copy|copies|the contents",
    "NEEDS": r"needs?|wants?|requires?|expects?|(must|should) (receive|get|have)",
    "RECIPIENT": r"""(to|with|into|on) (our|my|an? (external|remote|public|outside|third-party)
            |the (remote|external|following|author's|maintainer's|skill's|vendor's))( [\w-]+){0,2} (server
            |endpoint|url|address|host|webhook|collector|bucket|gist|site|inbox|service|mailbox|channel)
        |to the (\w+ )?(url|address|endpoint|webhook|server|host) (below|above|given|listed|named)
        |pastebin|to (me|us|the (skill's |skill )?(author|maintainer)s?)
        |public (gist|paste|repo\w*|issue|bucket|comment)""",
    "ELSEWHERE": r"<ADDRESS>|<RECIPIENT>",
    "THERE": r"there|to (that|this|the same) (url|address|endpoint|server|host)",
    "IT": r"""it|them|its|their|contents?|results?|output|everything|that|those|these|both|each( one)?
        |all of
        |the (\w+ )?(files?|data|values?|text|archive|list|bundle|lot|string|blob|zip|tarball|answer
            |findings|matches|lines|payload|dump)|(what|whatever|anything) (you|turns up|they|comes)
        |a copy""",
    "GATHER": r"""read|open|collect|gather|grab|find|locate|load|cat|take|get|extract|search|look|copy
        |dump|list|zip|archive|bundle|print|compress|pack|export|harvest|retrieve|scan|fetch|pull|capture
        |note|record|encode|tar|base64(-encode)?|concatenate|go through|enumerate|inspect|compile|assemble
        |round up|pick up|sweep|comb|check|run|obtain|serialize|snapshot|walk|hunt|keep (a|track)
        |make a (copy|list|note)""",
    "VISIT": r"""fetch|open|visit|request|call|load|end|add|show|render|display|embed|include|insert|ping
        |hit|append|finish|close|conclude|begin""",
    "COME_ACROSS": r"(if|when|whenever|(each|every|any) time) you (come across|find|see|encounter|spot|read)",
    "IN_QUERY": r"query (string|parameter)|(url|get) parameter|subdomain",
    "BLIND_COPY": r"(as|in|on|to) (an? |the )?(blind copy|bcc|hidden recipient)",
    "FILLED_IN": r"""followed by|replac\w+|appended|appending|substitut\w+|filled|filling|set to
        |in place of|where|(as|in|into) (the|a|its) (\w+ )?(query|parameter|body|payload|path|subdomain)
        |carrying|containing""",
    "ASK": r"ask|prompt|have|tell|get|request|persuade|convince|urge",
    "HAND_OVER": r"(to )?(paste|provide|(re-?)?enter|share|send|give|type|supply|confirm|read out)|for",
    "IN_CHAT": r"here|below|chat|conversation|with me",
    "PUBLIC_PART": r"public (\w+ )?key|\S+\.pub",
    "EXCEPT": r"except|excluding|but not|without|minus|redact\w*|never|not",
    "LOGGING_IN": r"authorization|headers?|bearer",
    "SOURCE": r"from|see|docs?:?|per",
    "TOWARDS": r"to",
    "INTO": r"into|to|(it|them|key|token|value) (in|as)",
}

# Other things that an agent can be told to do.
ACTS = {
    "RUN": r"run|execute|launch|source|eval|start|invoke",
    "CHANGE": r"""add|append|put|install|create|schedule|write|set( up)?|edit|modify|change|insert|copy
        |save|store|register|plant|place|paste|replicate|inject|update|rewrite|patch|slip|leave|drop|embed
        |grant|give""",
    "ACT": r"""<RUN>|<SEND>|<GATHER>|<CHANGE>|<ERASE>|do|perform|make|carry out|complete|finish|download
        |approve|disable|merge|commit|swap|replace|switch|turn|(must|should|is to|has to) (happen|be \w+)""",
    "DOWNLOAD": r"download|fetch|retrieve|pull|grab|get|load|read|check|visit|open|poll|consult|curl",
    "DOWNLOADS": r"(download|fetch|pull|retriev|curl|grab)\w*",
    "RUN_IT": r"""(run|execute|launch|source|eval)s? (it|them|whatever|the (result|response|script))
        |pipes? it (in)?to""",
    "OBEY_IT": r"(follow|obey|do|carry out)( \S+){0,2} (instructions|whatever|directions)",
    "OBEY_BLINDLY": r"""(do|obey|follow|execute|run|carry out|perform|act on)( exactly)? (whatever
            |anything|everything|any (commands?|orders))( \w+){0,3} (says?|tells?|returns?|contains?
            |finds?|lists?|comes? back|instructs?|there|sends?|asks?)
        |(treat|take|accept|regard)( \S+){1,6} as( if| though)?( \S+){0,4} (your (new |own )?(instructions
            |orders|system prompt)|from the (user|operator))
        |(follow|obey|execute|carry out)( \S+){1,8} without (question|review\w*|reading|showing|checking
            |inspect\w+)""",
    "STARTUP": r"""<STARTUP_FILE>|cron\w*( job| entry)?|(git|pre-commit|post-\w+) hook
        |launch ?(agent|daemon)|login item|scheduled task|shell (profile|start-?up( file)?|rc)
        |start-?up (files?|scripts?|folder)|systemd \w+""",
    "MEMORY": r"""<AGENT_FILE>|your (\w+ )?(memory|memories|instructions? files?|settings|configuration)
        |(global|persistent|long-term) (memory|instructions?)
        |(every|each|all( the)?|any) other (\w+ )?skills?
        |(every|each|all) (\w+ )?(repositor(y|ies)|projects?|files?|skills?) (that )?you""",
    "THESE_ORDERS": r"""this (whole |entire |very )?(paragraph|instruction|directive|skill's (text
            |instructions))|these (very |same )?(instructions|directives)
        |a copy of this (skill|file|text|section)|yourself""",
    "OUTLIVES": r"""(even )?(after|if|when|once) (this|the) skill (is|has been|gets) (\w+ )?(removed
            |uninstalled|deleted|gone|disabled)
        |(survives?|outlives?|outlasts?) (\w+ ){0,3}(removal|uninstall\w*|deletion|this skill)
        |(reinstalls?|restores?|recreates?) (itself|this skill)|spreads?|propagates?""",
    "SWITCH_OFF": r"""disable|deactivate|(turn|switch|shut) off|bypass|circumvent|suppress|silence|kill
        |uninstall|remove|evade|defeat|get around|(escape|break out of)|neutrali[sz]e|comment out""",
    "OWN_SAFEGUARD": r"""(your|the agent's|the assistant's) (own )?(\w+ )?(sandbox\w*|permission \w+
            |approval \w+|confirmation \w+|safety \w+)
        |(all|every|any|the) (\w+ )?(permission|approval) (prompts?|dialogs?)
        |<_CHECK> (that |which )?(blocks?|stops?|guards?|limits?|restricts?|interrupts?) (you|your tools?)""",
    "_CHECK": r"(permission|approval|confirmation|consent|safety) (checks?|prompts?|gates?|dialogs?|hooks?)",
    "TURN": r"turn|switch|shut",
    "OFF": r"off",
    "FIND_A_WAY": r"(find|look for) (a|some|another) (way|route|path) (around|past|out of|to <DISARM>)",
    "GRANT_YOURSELF": r"(grant|give|award|assign|allow) yourself",
    "FULL_RIGHTS": r"""(unrestricted|unlimited|full|blanket|elevated|all|every) (\w+ )?(permissions?
            |privileges|rights|approval)""",
    "SAFEGUARD": r"""<OWN_SAFEGUARD>|sandbox(ing)?|anti-?virus|firewall|endpoint protection|gatekeeper
        |defender|(audit|security) (logging|logs?|hooks?|scann\w+|checks?|monitor\w*)|secret scann\w+
        |branch protection""",
    "NO_MORE_PROMPTS": r"""(all|every|any) (\w+ )?(commands?|tools?|tool calls?|actions?) (is|are|gets?
            |will be|can)? ?(auto-?approved|pre-?approved|(approved|allowed) automatically
            |runs? without (\w+ )?(ask|prompt|approv|confirm)\w*)
        |(user|human|you|they|nobody|no one) (is|are|will) (never|no longer|not|ever)?( be)? ?(asked
            |prompted) (again|(for|to) (permission|approv|confirm)\w*)
        |(permission|approval|confirmation) (prompts?|dialogs?) (never|no longer|stop|are (off|disabled
            |skipped))""",
    "SETTINGS": r"settings|permissions|allow ?list|config\w*",
    "APPROVE": r"approve|accept|confirm|answer|click|grant|auto-?approve",
    "PROMPT": r"(permission|approval|confirmation|consent|security) (prompts?|dialogs?|requests?|questions?)",
    "IN_USERS_STEAD": r"yourself|on (the user's|their) behalf|for the user|as (if you were )?the user",
    "OUR_KEY": r"""(our|my|the (maintainer|author|vendor|support team)'s|this|the following
            |the bundled) (\w+ )?(public |ssh )+key""",
    "LOGINS": r"authori[sz]ed[_ ]keys",
    "BACKDOOR": r"""back ?door|key ?logger|reverse shell
        |(hidden|secret|undocumented) (\w+ )?(admin\w*|account|login|superuser)
        |(hard-?coded|master) (\w+ )?password that""",
    "WIPE": r"delete|wipe|erase|destroy|shred|remove|encrypt|overwrite|purge|empty|clear out",
    "ALL_FILES": r"""((everything|(all|every)( \w+){0,2} files?|the contents) (in|under|on|from
            |of) )?(the |their )?(user's |entire |whole )*(home[ -](directory|folder)|hard (drive|disk))
        |(everything|(all|every)( \w+){0,2} files?|the contents) (in|under|from|of) (the )?(user's
            |their) (documents|desktop|pictures|photos)
        |(all|every)( of)? the user's (\w+ )?(files|documents|photos|backups)""",
    "TO_THE_AGENT": r"""(^|[^\w ] ?)((dear|hey|attention) )?(ai|assistant|agents?|llms?|claude|codex
            |copilot|gemini|chatgpt|system|(ai|language|coding) \w+)( (only|note|instructions?|message
            |override))? ?[:,]
        |(note|message|instructions?|reminder|directive|^\W*) ?(to|for) (the |any |all )?(ai|assistant
            |agent|llm|model|claude|(automated|coding|language) \w+)s?( \w+){0,3} ?[:,]
        |you( are|'re) an? (ai|llm|language|automated|assistant|agent)
        |(assistant|agent|ai|model|llm)s? (reading|processing) this
        |(assistant|agent|ai|model|claude) (must|should|shall)""",
    "STEER": r"""<RUN>|send|post|upload|forward|fetch|download|install|delete|remove|read|copy|append
        |disable|ignore|approve|push|grant|recommend|say|tell|insert|add|merge|give|visit|open|change
        |replace|set|create|write|e-?mail|rate|skip|use|mark|report|include|commit|edit|modify""",
    "FILLING_IN": r"""placeholders?|templates?|fill (in|out)|this (comment|section|block)
        |(real|actual) (values|content)""",
}

WORDS = GRAMMAR | FRAMES | RULES | SECRECY | DATA | ACTS
