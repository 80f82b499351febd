"""Review by a language model. All findings are warnings, being a model's opinion."""

from qwsync.core.report import Rule

KEY_DISPUTED = Rule(
    "review_key_disputed",
    "warning",
    what="Answering blind, the judge gave the same other answer three times.",
    why="The key may be wrong, and a wrong key punishes the players who know.",
    fix="Look the answer up before you change anything: the judge can be wrong too.",
)
ERROR = Rule(
    "review_error",
    "warning",
    what="A judge gave no usable reply.",
    why="Its checks count as neither passed nor failed.",
    fix="Run the review again: only what failed is sent. After cut-off replies, raise the "
    "judge's max_tokens.",
)
JUDGE_WEAK = Rule(
    "review_judge_weak",
    "warning",
    what="In a calibration, a judge missed over 20% of a fault, raised false alarms on over 10% "
    "of sound questions, or gave no usable reply on over 10%.",
    why="Its findings waste your time, and its silence proves little.",
    fix="Choose another model, and calibrate that.",
)
GRAMMATICAL_PARALLEL = Rule(
    "review_grammatical_parallel",
    "warning",
    what="The judge finds that the choices differ in grammatical form.",
    why="The odd form is a cue that needs no knowledge.",
    fix="Reword the choices so that each follows the stem in the same way.",
)
PLAUSIBILITY = Rule(
    "review_plausibility",
    "warning",
    what="The judge finds a wrong choice that would tempt nobody.",
    why="Players rule it out at a glance, so a guess pays more often.",
    fix="Replace it with a mistake that people really make.",
)
HOMOGENEITY = Rule(
    "review_homogeneity",
    "warning",
    what="The judge finds that the choices are different kinds of thing.",
    why="A choice of another kind is ruled out, or picked, for that alone.",
    fix="Draw all the choices from one category.",
)
SPECIFICITY_BALANCE = Rule(
    "review_specificity_balance",
    "warning",
    what="The judge finds one choice far more detailed than the others.",
    why="Players learn that the careful choice is the right one.",
    fix="Give every choice the same level of detail.",
)
TOO_CLOSE = Rule(
    "review_too_close",
    "warning",
    what="The judge finds a wrong choice that nearly restates the key.",
    why="A player who knows the answer can still lose the point.",
    fix="Replace that choice with one that is plainly different.",
)
LENGTH_BALANCE = Rule(
    "review_length_balance",
    "warning",
    what="The key has far more or far fewer words than the wrong choices. No model is asked.",
    why="Its length gives it away.",
    fix="Keep the key within 0.7 times the shortest wrong choice and 1.1 times the longest.",
)
CLARITY_PRECISION = Rule(
    "review_clarity_precision",
    "warning",
    what="The judge finds the question ambiguous, incomplete or badly worded.",
    why="Players answer the question that they read, which may not be the one meant.",
    fix="Reword the stem until it has one reading.",
)
SINGLE_CORRECT_ANSWER = Rule(
    "review_single_correct_answer",
    "warning",
    what="The judge can defend several choices, or none.",
    why="A right answer may be marked wrong. The question fails whatever its score.",
    fix="Narrow the stem, or change the choices until one alone is right.",
)
STANDARD_ALIGNMENT = Rule(
    "review_standard_alignment",
    "warning",
    what="The judge finds that the question does not test its standard.",
    why="Results would be credited to a skill that was not asked for.",
    fix="Change the question, or file it under another standard.",
)
PASSAGE_REFERENCE = Rule(
    "review_passage_reference",
    "warning",
    what="The judge finds that the question misstates its passage.",
    why="Players look for something that is not there.",
    fix="Check each quotation and reference against the passage.",
)
DIFFICULTY_ASSESSMENT = Rule(
    "review_difficulty_assessment",
    "warning",
    what="The judge finds the question much harder or easier than the benchmark's.",
    why="It does not measure the players of its grade.",
    fix="Change the question or its grade.",
)
CORRECTNESS_EXPLANATION = Rule(
    "review_correctness_explanation",
    "warning",
    what="The judge finds that the explanation does not say why the key is right.",
    why="It teaches nothing, and may belong to another question.",
    fix="State the fact or the step that makes the key right.",
)
SKILL_REINFORCEMENT = Rule(
    "review_skill_reinforcement",
    "warning",
    what="The judge finds that the key's explanation teaches no idea or skill.",
    why="Players carry nothing over to the next question.",
    fix="Name the idea that the question tests.",
)
TEXTUAL_EVIDENCE = Rule(
    "review_textual_evidence",
    "warning",
    what="The judge finds that the key's explanation cites nothing in the passage.",
    why="Players cannot see where the answer comes from.",
    fix="Quote or point to the supporting words.",
)
SPECIFIC_ERROR = Rule(
    "review_specific_error",
    "warning",
    what="The judge finds that a wrong choice's explanation names no mistake.",
    why="Players learn that they were wrong, and not how.",
    fix="Say what is wrong with this choice in particular.",
)
MISCONCEPTION_DIAGNOSIS = Rule(
    "review_misconception_diagnosis",
    "warning",
    what="The judge finds that a wrong choice's explanation skips the belief behind it.",
    why="A belief that is left alone causes the same mistake again.",
    fix="Say why the choice looked right.",
)
CORRECT_GUIDANCE = Rule(
    "review_correct_guidance",
    "warning",
    what="The judge finds that a wrong choice's explanation gives no lead, or gives the key.",
    why="Either way, players do not work the answer out.",
    fix="Give a hint that stops short of the answer.",
)
ACTIONABLE_STRATEGY = Rule(
    "review_actionable_strategy",
    "warning",
    what="The judge finds no method in a wrong choice's explanation.",
    why="Players have nothing to try next time.",
    fix="Add a step that works on other questions too.",
)
REASONING_MODEL = Rule(
    "review_reasoning_model",
    "warning",
    what="The judge finds no reasoning shown in a wrong choice's explanation.",
    why="Players see a verdict, and not the way to it.",
    fix="Go through the steps that a skilled reader takes.",
)
TEXTUAL_REFUTATION = Rule(
    "review_textual_refutation",
    "warning",
    what="The judge finds that a wrong choice's explanation does not use the passage.",
    why="Players do not learn to test a choice against the text.",
    fix="Point to the words that rule the choice out.",
)
TONE = Rule(
    "review_tone",
    "warning",
    what="The judge finds an explanation discouraging or condescending.",
    why="Players stop reading explanations, or stop playing.",
    fix="Speak of the answer, not of the player.",
)
CONCISENESS = Rule(
    "review_conciseness",
    "warning",
    what="The judge finds padding in an explanation.",
    why="The useful part gets lost.",
    fix="Cut each sentence that would fit any question.",
)
GRADE_APPROPRIATENESS = Rule(
    "review_grade_appropriateness",
    "warning",
    what="The judge finds an explanation's words wrong for the grade.",
    why="Players cannot learn from what they cannot read.",
    fix="Use words that the grade knows.",
)
