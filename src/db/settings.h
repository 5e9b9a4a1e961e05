/*
 * settings.h
 *		What the operator has set: modes, grace periods and the pause.
 */
#ifndef FLOWRULES_SETTINGS_H
#define FLOWRULES_SETTINGS_H

typedef enum RuleMode
{
	MODE_ENFORCE,
	MODE_OBSERVE,
	MODE_OFF
} RuleMode;

#define RULE_RESETS "resets"
#define RULE_FILE_SOURCES "file_sources"

extern bool state_is_paused(void);
extern bool state_is_active(void);
extern char *state_grace_in_words(const char *task);
extern RuleMode state_mode(const char *rule, const char *task);

#endif
