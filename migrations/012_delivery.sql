-- Whether a replacement reached the model. Earlier releases kept no record of that.
ALTER TABLE replacements ADD COLUMN delivery TEXT NOT NULL DEFAULT 'unknown';
