/*
 * forecast.h
 *		Asking the field predictor without letting it fail the rule that asks.
 */
#ifndef FLOWRULES_RULES_COMMON_FORECAST_H
#define FLOWRULES_RULES_COMMON_FORECAST_H

#include "fields/fields.h"

typedef struct Forecast Forecast;

extern Forecast *forecast_create(MemoryContext context, Span model, Inference inference,
								 Span given);
extern const char *forecast_status(Forecast *forecast, const char *field, FieldStatus *status);
extern bool forecast_admits(Forecast *forecast, const char *pointer);

#endif
