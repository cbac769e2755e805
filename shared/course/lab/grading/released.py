"""How to know the starters and the stages of release 0.1.0, which are not shipped.

Each value is `likeness.digest` of that folder, and never changes.
"""

STARTERS = {
    "build-v1": "14e0b43197e0",
    "fix-fatal-error": "1594567e481f",
    "fix-forgotten-history": "2d9f536ce71d",
    "build-v2": "d960cea6cf77",
    "fix-escaping-path": "66cf74dd4f74",
    "fix-unanswered-call": "92c2a592419c",
    "build-v3": "d0f71cb75004",
    "fix-chained-command": "46ce70c243c4",
    "fix-leaked-key": "7f7bec8bf79f",
    "build-v4": "a4dbbf702343",
    "fix-orphaned-result": "34f5887ea025",
    "fix-uncounted-arguments": "4ac648abe606",
    "build-v5": "48d8a4284e9c",
    "fix-lost-summary": "5abbec2aad05",
    "fix-torn-line": "257a837c065a",
}
STAGES = [
    "80feb76cb5e2",
    "3e3a891e7b41",
    "3bc04f84fd79",
    "4e8821834696",
    "d394e6f3336f",
]
