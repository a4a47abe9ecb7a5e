"""Every word that bears on how mathematics is read. All but those on tables are matched in lower case."""

import re

FORMULA = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for inline mathematics among the words


def _any_of(listed: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{listed})(?![a-z])")


# Inside a formula, where each is the whole of a \text.
LOGICAL = {
    r"\land": re.compile("and"),
    r"\lor": re.compile("or"),
    r"\iff": re.compile(
        r"(holds )?(iff|if,? and only if,?|when,? and only when,?|(exactly|precisely) (if|when))|is equivalent to"
    ),
    r"\implies": re.compile(r"implies( that)?|(holds )?only (if|when)"),
}
CONDITION = re.compile(
    r"(and )?(if|when|whenever|for( all| every| each| any)?|(provided|given|assuming|such)( that)?|subject to|s\.t"
    r"|at|using|setting|by assumption)"
)
FOR_ALL = ("", "for all", "for every", "for each", "for any")
WHERE = re.compile(r"(and )?(where|with)")
SINCE = re.compile(r"(and )?(since|because)")
THEN = re.compile(r"(and )?(then|so( that)?|hence|thus|therefore|which (implies|gives|means)( that)?)")
THAT_IS = re.compile(r"i\.e|that is|(or )?equivalently")
REMARK = re.compile(r"(by|from|using)\b.*")
PROSE = re.compile(
    r"(if|when|whenever|for|provided|given|assuming|where|with|under|unless|except|otherwise|which|since|because"
    r"|by)\b.*"
)
OTHERWISE = _any_of("otherwise|else|sonst|sinon|de lo contrario|en otro caso|altrimenti|o/w|o\\.w")
CASE_OPENER = re.compile(r"(if|for|when|where|si|se|pour|para|wenn|falls|für)?")
NOT_A_UNIT = _any_of(
    r"per|percent|million|thousand|billion|if|for|when|unless|under|otherwise|se|sp|tp|fp|fn|tn"
)
UNIT_OF_TIME = _any_of("(?:second|minute|hour|day|week|month|year)s?")

# Events.
DENIAL = re.compile(r"(?:not|no|non|without)[ -]+(.+)")
POSITIVE = {"+", "pos", "positive", "test positive", "positive test", "test +", "test+", "yes", "true"}
NEGATIVE = {"-", "neg", "negative", "test negative", "negative test", "test -", "test-", "no", "false"}
DISEASED = {"disease", "diseased", "sick", "ill"}
HEALTHY = {"healthy"}

# Names, without spaces or punctuation, of functions and of the standard vocabulary's quantities.
PROBABILITY = {"P", "Pr", "Prob", "prob", "P_cal", "P_bold"}
EXPECTATION = {"E", "E_cal", "E_bold"}
VARIANCE = {"Var", "var", "V_cal"}
COVARIANCE = {"Cov", "cov"}
INDICATOR = {"I", "I_cal", "I_bold", "1_cal", "1_bold"}
FUNCTIONS = {"log", "ln", "exp", "max", "min", "logit", "expit", "lim", "sin", "cos", "tan", "odds", "arg"}
FUNCTION_LETTERS = {"f", "g", "F", "G", "Phi", "phi", "varphi", "Gamma", "Delta"}
COUNT = re.compile(r"^(?:[nmk](?![a-z])|nn[a-z]|num)|size|total|cases|patients|subjects")
QUANTITIES = {
    "sensitivity": "Se Sn sens sensitivity TPR TPF tprate truepositiverate truepositivefraction recall",
    "specificity": "Sp spec specificity TNR TNF tnrate truenegativerate truenegativefraction",
    "fpr": "FPR FPF fprate falsepositiverate falsepositivefraction",
    "fnr": "FNR FNF fnrate falsenegativerate falsenegativefraction",
    "prevalence": "prev prevalence",
    "ppv": "PPV positivepredictivevalue precision",
    "npv": "NPV negativepredictivevalue",
    "accuracy": "Acc accuracy",
    "lr_positive": "LRplus LRpos PLR DLRplus positivelikelihoodratio",
    "lr_negative": "LRminus LRneg NLR DLRminus negativelikelihoodratio",
    "diagnostic_odds_ratio": "DOR diagnosticoddsratio",
    "tp": "TP truepositives",
    "fp": "FP falsepositives",
    "fn": "FN falsenegatives",
    "tn": "TN truenegatives",
}

# In the running text. A sentence of any length that has none of these is in another language.
ENGLISH = _any_of(
    "the|and|of|to|is|are|we|that|this|it|by|for|with|from|as|be|can|then|thus|hence|therefore|which|gives|or|if|let"
    r"|where|at|on|has|have|\w+ing|\w+ed"
)
ABBREVIATION = re.compile(
    r"\b(i\.e|e\.g|eqs?|eqn|fig|sec|al|cf|vs|resp|w\.r\.t|s\.t|no|ref|approx|viz|def|thm)\.$"
)
SUPPOSING = _any_of(
    r"if|when|whenever|suppose|supposing|assume|assumes|assuming|assumption|setting|putting|taking|equating"
    r"|provided|given|for|under|at|case|requiring|solving|substituting"
)
NAMING = _any_of(r"let|letting|where|with|define[sd]?|defining|denotes?|denoting|write|writing|put|set|here")
FILLER = re.compile(
    r"(?:[\s,:(]|\b(?:and|that|also|now|further|we|have|both|all|any|every|each|of|where)\b)*"
)
LISTING = re.compile(r"[\s,;)]*(?:(?:and|that) )*(?:\w+ )?")
AND_MORE = re.compile(r" and (?!$)")
FOR_ONE = re.compile(r"\b(for|at) (an? \w+ )?$")
STATING = re.compile(r"\b(is|are|have|has|get|equals) $")
NOT = re.compile(r"\bnot\b")
OR = re.compile(r"[ ,]*or ")
DENIED_CUE = re.compile(r"\b(not|never) \w* ?\w*$")
EXCEPTING = re.compile(r"\b(unless|except)\b[^,]*$")
REVERSING = _any_of(r"unless|except|not|never|or|neither|nor|otherwise|whereas|but|however|while|unlike|than")
_QUALIFIER = _any_of(
    r"for(?! (?:any|all|every|each|example|instance|(?:the |an? )?(?:general|arbitrary|given|fixed|k[ -]stage|rule-)"
    r"|(?:two|three) (?:events|sets)(?=[,: ]*$| the\b)|the (?:numerator|denominator)"
    r"|later|future|short|brevity|clarity|completeness|reference))"
    r"|(?:if|when)(?! (?:we|you|one) (?:now |then )?(?:multipl|divid|expand|rearrang|simplif|collect|take log))"
    r"|under|whenever|unless|except"
    # The same words in German, Dutch, French, Spanish, Portuguese, Italian, Polish and Russian.
    r"|für(?! (?:alle|jede\w?|beliebige))|wenn|falls(?= (?:die|der|das|ein))|sofern|bei|indien|wanneer"
    r"|si|lorsqu\w*|quand|pour(?! tou)|cuando|para(?! (?:tod|cualquier))|quando|jeśli|jeżeli|gdy|если|когда|при"
)
QUALIFIER = re.compile(f"{_QUALIFIER.pattern}|如果|若|当|假设|假定|場合|とき|ならば")
# A qualifier that only names the result on which a probability is conditional.
OF_A_RESULT = re.compile(
    r"(?:for|if|when) (?!.*\b(?:false|true|no|all|always|never|only|every\w*)\b)"
    r".*\b(?:posi|nega)tive(?: (?:one|test|result)s?)*(?: is)?"
)
# One that tells of a step in the working, though the step may bring in a special case.
OF_A_STEP = re.compile(
    r"(?:if|when) (?:we|you|one|this|these|it)(?: is| are)?(?: now| then| again)?"
    r" (?:appl|combin|repeat|substitut|insert|plug)"
)
# One that says only how events are related, which is tried apart from the words.
OF_A_STRUCTURE = re.compile(
    rf"\b(?:if|when|assuming|under)(?= (?:(?:the |two )*events |{FORMULA} and {FORMULA} )*(?:are )?"
    r"(?:independen\w+|disjoint|mutually exclusive)(?: of (?:the )?\w+)?\s*(?:[,:]|then\b|$))"
)
# After these, "for" names what the formula is of or what it is solved for.
OBJECT_OF_FOR = re.compile(
    r"\b(?:formulae?|formulas|expressions?|equations?|definitions?|solv\w+(?: \w+){0,2}|rearrang\w+|substitut\w+"
    r"|account\w*|stands?|notation|identity|theorem|rule) $"
)
VERB = _any_of("is|are|can be|equals")
OPENS_A_CLAUSE = re.compile(r"(?:^|[,;:(]|\b(?:and|but|so|then|thus|hence|only|that|while))\s*$")
NOT_ASSERTED = _any_of(
    r"naive\w*|wrongly|incorrectly|mistak(?:e|enly)|(?:wrong|incorrect) (?:formula|answer|version|result)"
    r"|erroneous\w*|fallacy|tempt\w+"
    r"|misconception|confus\w+|(?:not|it) true|is false|believes?|think|hypothesis"
    r"|(?:chosen|choose|select\w*) .*so that"
    r"|(?:only|points?|exactly) where"
)
DISOWNED = re.compile(
    r"(?:no\b|(?:but |however, )?(?:this|that|it) (?:\w+ )?is (?:false|wrong|not|incorrect|a mistake))"
)
SPECIAL_CASE = _any_of(
    r"suppos\w+|assum\w+|provided|imagine|in (?:the|this|that) (?:\w+ )?(?<!general )case|special case"
    r"|consider|perfect\w*|random (?:test|classifier|guess\w*)|coin|useless|uninformative|worthless|ideal|trivial"
    r"|chance|diagonal|optim\w+|maximi[sz]\w+|minimi[sz]\w+|break-even|indifferen\w+|balanced|equally|uniform|half"
    r"|equal (?!to\b|the\b)\w+|are equal|the same(?! (?:sample space|way|manner|argument|steps))"
    r"|as many|rare|approximat\w+|roughly|limit|symmetr\w+|exchangeable"
    r"|everyone|everybody|no one|nobody|treat(?:ing)?[ -](?:all|none)|constraints?|restrict\w*|requir\w+|demands?"
    r"|satisf\w+|must|criterion|condition that|calibrated|at the (?:point|threshold|cut\w*)|because|since"
    r"|(?:two|three|four|five)[ -](?:stages?|class\w*)|binary|dichotomous|cross(?:es|ing)?|intersects?"
    r"|(?:first|second|leading)[ -]order|neglect\w*|negligible|ignor\w+|dropping|asymptotic\w*|lineari[sz]\w+|taylor"
    r"|correction|smooth\w+|pseudo-?counts?|tuned|agree|coincide|match|identical|apparent"
    r"|up to a|proportional|unnormali[sz]ed"
)
ASSERTING = re.compile(r"(?:^|\b(?:is|are|equals?|as|by|general|always))[\s,:]*$")
CONDITION_CUE = re.compile(
    r"\b(?:if|iff|when|whenever|unless|until|(?:assum(?:e|es|ing|ption)|suppos(?:e|ing)|provided|requir(?:e|es|ing)"
    r"|such|conditions?|constraints?)(?: that| is)?|we (?:take|set|choose|fix|solve|impose|need|want)|setting|solve"
    r"|subject to|as long as|solves|hypothesis|(?:is|lies|occurs|point) where)[\s,:]*$"
)
EQUIVALENCE_CUE = re.compile(
    r"^[\s,]*(?:holds )?(?:iff|if,? and only if|(?:exactly|precisely) (?:if|when))[\s,:]*$"
)
EQUIVALENCE = re.compile(r"(?:if and only )?if|when")
CHOOSING = _any_of("we (?:take|set|choose|fix)")
NEW_DEFINITION = _any_of(
    r"(?:re)?defin(?:e|es|ed|ing)|let|instead|now denotes?|alternative|we (?:take|set|choose)"
)
CONSEQUENCE = _any_of(
    r"so|then|hence|thus|therefore|consequently|it follows|gives?|giving|yields?|yielding|implies|leads? to|leaving"
    r"|we (?:get|obtain|find)|solv\w+|rearrang\w+|substitut\w+|simplif\w+|dividing|multiplying|expanding|becomes"
    r"|reduces to|rewrit\w+|equivalent(?:ly)?|that is|i\.e|in other words|which means|resulting in|be written"
    r"|whence|collecting|factori[sz]?ing|cancell?ing|inverting|isolating"
    r"|donc|d'où|daher|somit|folgt|por (?:lo )?tanto|quindi"
)
SOLVING = _any_of(r"solv\w+")
CONTINUING = re.compile(r"[\s,;]*(?:and|or)?[\s,]*")
REPHRASING = re.compile(r"[\s,;]*or[\s,]*")
LIFTING = _any_of(
    r"drop\w*|relax\w*|no longer|without|lift\w*|abandon\w*|now|next|instead|another|different|fails?"
)
NUMERAL = _any_of(
    r"per ?cent|ten|\w+teen|(?:twen|thir|for|fif)ty|hal(?:f|v\w+)|twice|doubl\w+|a (?:third|quarter|tenth)"
)
GENERALLY = _any_of(r"in general|generally|in all cases|always|whatever|regardless|the general case")
UNIVERSAL = _any_of(
    r"always|never|any|every|all|bounds?|bounded|at most|at least|cannot|inequality|in general"
)
STANDING = _any_of(
    r"throughout|from now on|from here on|henceforth|hereafter|in what follows|(?:rest|remainder) of|this section"
)
THIS_SECTION = _any_of("section")
ASSUMING = _any_of(r"assum\w+|suppos\w+|take|fix|set|restrict\w*")
RULE = _any_of(
    r"(?:predict|classif|choos|decid|treat|prefer|select|reject|accept)\w* .*(?:if|when|whenever)|constraints?"
    r"|restriction|criterion|decision rule"
)
STRUCTURES = {
    "independent": re.compile(r"(?<!not )\bindependen"),
    "disjoint": re.compile(r"(?<!not )\b(?:disjoint|incompatible|mutually exclusive)"),
    "a partition": _any_of("partitions?"),
}
# Beside a sentence's letter, these say that it has more outcomes than two.
COUNTING = re.compile(r" (?:counts?|(?:is|be|denotes?) the (?:number|count) of)\b")
CODING_SEVERAL = re.compile(r"\w, \w+,? (?:or|and) \w.*\b(?:en)?cod(?:e[ds]?|ing)\b")
RANDOM = _any_of("random variables?")
ONE_OF_A_PAIR = _any_of(
    "upper|lower|left|right|opposite|other|second|another|difference|conversely|while|negative"
    "|uses?|(?:un)?biased|version|variant|modified|similarly|likewise|analogous\\w*"
    # A sentence that opens with an action other than algebra changes the subject.
    r"|^(?!solv|rearrang|substitut|simplif|divid|multipl|expand|rewrit|collect|factor|cancel|us|appl|plug|insert"
    r"|tak|combin|writ|not|replac|put|sum|add|subtract|differentiat|integrat|invert|group|recall|follow)\w+ing"
)
MATRIX = _any_of("matrix|matrices")
PARTITION = _any_of("partitions?|exhaustive")
INTRODUCING = re.compile(
    r"\s*(?:is|be|denotes?|represents?|for)\s+(?:the |its )?(?:disease |test |test's )?(\w+)"
)
APPOSITION = re.compile(r"\b(\w+)(?: (?:is|be|by|as|(?:is )?denoted(?: by| as)?))?[ ,(]*$")
OF_SOMETHING = re.compile(r"\s*(?:of|in|among|at|for)\b(?! (?:the |a )?(?:disease|test|condition)\b(?! \w))")
FIGURE = re.compile(r"\b(\w+) (?:of|is|=|was) (\d*\.?\d+) ?(%)?(?![\d.,]*\d| ?(?:in|out|per|/|to)\b)")

# On tables, in text whose formulas stand between dollars.
IS_THE = r"(?:(?:be|is|as|for|denotes?|represents?) )?(?:the|a \w+'s)"
TABLE_ENTRY = re.compile(
    r"\$\\?(?P<name>[A-Za-z]+)_\{(?P<first>[a-z]),?(?P<second>[a-z])\}(?:=[^$]*)?\$,? "
    r"(?:(?:be|is|as|for|denotes?|represents?|gives?) the (?:observed )?"
    r"(?:(?P<counts>number of|count|frequency)|(?P<joint>joint (?:probability|proportion))))?"
)
TRUE_STAGE = (
    r"\b(?:true|actual|reference|gold.standard)(?: standard| disease)? "
    r"(?:stage|class|category|status|state|grade|label|diagnosis)"
)
RESULT = (
    r"\b(?:diagnosis|decision|prediction|classification|test result|(?:predicted|assigned|diagnosed) \w+)"
)
TOTAL = r"\b(?:total|sample size)"
