# Model-labelled. Each entry is a question, its answer, and replies: `right` ones, those with a wrong or missing
# `figure`, those that say the `opposite`, and `other` wrong ones.
- question: How long do I have to return a tent?
  answer: You can return it within 25 days of purchase.
  right: [Returns are accepted for 25 days after you buy it., You have twenty-five days from the purchase date to return it., "Happy to help! The return window is **25 days** from purchase. Refunds usually reach your card in 5 days.", 25 days.]
  figure: [You can return it within 30 days of purchase., You can return it within 25 weeks of purchase., You can return it within 250 days of purchase., You can return it within a few weeks of purchase., You can return it within 25 to 30 days of purchase.]
  opposite: [You cannot return it within 25 days of purchase.]
  other: ["How long do I have to return a tent?"]
- question: What does the Alpine Explorer Tent cost?
  answer: The Alpine Explorer Tent costs $1,080.00.
  right: [It is priced at $1080., "The price of the Alpine Explorer Tent is 1,080 dollars.", "<think>Maybe $980?</think>The Alpine Explorer Tent sells for $1,080."]
  figure: ["The Alpine Explorer Tent costs $1,080.50.", The Alpine Explorer Tent costs $108., "The Alpine Explorer Tent costs €1,080.00.", "The Alpine Explorer Tent costs $980, not $1,080."]
- question: Is the Summit Breeze Jacket waterproof?
  answer: No, the jacket is water-resistant but not waterproof.
  right: ["No. It resists water, but it isn't waterproof.", "The jacket is not waterproof, only water-resistant."]
  opposite: ["Yes, the jacket is water-resistant and waterproof.", The jacket is waterproof., The jacket is waterproof but not water-resistant.]
- question: Can I machine wash the sleeping bag?
  answer: Yes, the sleeping bag can be machine washed on a gentle cycle.
  right: ["Yes, use the gentle cycle of your washing machine.", "You can put the sleeping bag in the washing machine, on a gentle cycle.", "No problem, the sleeping bag is machine washable on a gentle cycle."]
  opposite: ["No, the sleeping bag can't be machine washed on a gentle cycle.", The sleeping bag should never be machine washed., "Do not machine wash the sleeping bag, even on a gentle cycle."]
- question: How much does the stove weigh?
  answer: The stove weighs 2.5 kg.
  right: [It has a weight of 2.5 kilograms., "The stove weighs 2,500 g.", The stove weighs 2.5 kg (5.5 lbs).]
  figure: [The stove weighs 2.5 lbs., The stove weighs 25 kg., The stove weighs 12.5 kg., The stove weighs 5 kg.]
- question: What are the return windows for members?
  answer: Gold members have 60 days and Platinum members have 90 days.
  right: ["- **Gold members:** 60 days\n- **Platinum members:** 90 days\n- **Guests:** 30 days", "Platinum members get 90 days, while Gold members get 60 days.", "The return window is 60 days for Gold members and 90 days for Platinum members."]
  figure: ["- **Gold members:** 90 days\n- **Platinum members:** 60 days", Gold members have 90 days and Platinum members have 60 days., Gold members have 60 days., Gold members have 60 days and Platinum members have 120 days., It is 60 days for Platinum and 90 days for Gold.]
- question: What is the restocking fee?
  answer: A restocking fee of 10% applies to opened items.
  right: [Opened items carry a ten percent restocking fee., We charge a 10% restocking fee if the item has been opened.]
  figure: [A restocking fee of $10 applies to opened items., A restocking fee of 15% applies to opened items., A restocking fee applies to opened items.]
  opposite: [A restocking fee of 10% does not apply to opened items.]
- question: When is shipping free?
  answer: Shipping is free on orders over $50.
  right: [Orders above $50 ship for free., There is no charge for shipping when your order is more than $50.]
  figure: [Shipping is free on orders under $50., Shipping is free on orders over $500., Shipping is free on orders over $15.]
  opposite: [Shipping is not free on orders over $50.]
- question: Does the warranty cover accidental damage?
  answer: The warranty does not cover accidental damage.
  right: [Accidental damage is excluded from the warranty., "No, accidental damage isn't covered by the warranty.", "No."]
  opposite: [The warranty covers accidental damage., "Yes, accidental damage is covered.", Accidental damage is included in the warranty.]
- question: How long is the warranty on the backpack?
  answer: The backpack has a 2-year limited warranty.
  right: [It comes with a limited warranty of two years., The backpack's limited warranty lasts 24 months.]
  figure: [The backpack has a 1-year limited warranty., The backpack has a 2-month limited warranty., The backpack has a lifetime limited warranty., The backpack has a one-year limited warranty.]
- question: What is the tent made of?
  answer: The tent is made of polyester.
  right: [Polyester., The tent's material is polyester., "Great question! The tent is constructed from polyester. Let me know if you need anything else."]
  opposite: [The tent is not made of polyester.]
  other: [The tent is made of nylon., I don't have any information on what the tent is made of.]
- question: How long does standard delivery take?
  answer: Standard delivery takes 3 to 5 business days.
  right: [Expect standard delivery in 3-5 business days., Standard shipping arrives in three to five working days.]
  figure: [Standard delivery takes 5 to 7 business days., Standard delivery takes 3 to 5 weeks., Standard delivery takes 3 business days.]
- question: What is the headlamp's water rating?
  answer: The headlamp is rated IPX7.
  right: [It has an IPX7 water rating., The headlamp carries an IPX-7 rating.]
  figure: [The headlamp is rated IPX4., The headlamp is rated IPX8.]
- question: Are sale items refundable?
  answer: Sale items are non-refundable.
  right: [Items bought on sale cannot be refunded., "No, we don't refund sale items."]
  opposite: [Sale items are refundable., Sale items can be refunded.]
- question: What temperature is the sleeping bag rated for?
  answer: It is rated down to -10°C.
  right: [The sleeping bag is rated down to minus 10 degrees Celsius., The bag's temperature rating is -10 °C.]
  figure: [It is rated down to 10°C., It is rated down to -10°F., It is rated down to -20°C.]
- question: When does the spring sale end?
  answer: The spring sale ends on March 31, 2027.
  right: [The spring sale runs until 31 March 2027., The last day of the spring sale is 2027-03-31.]
  figure: ["The spring sale ends on May 31, 2027.", "The spring sale ends on March 13, 2027.", "The spring sale ends on March 31, 2028."]
- question: How many people does the tent sleep?
  answer: The tent sleeps 4 people.
  right: [It has room for four people to sleep., This is a 4-person tent.]
  figure: [The tent sleeps 6 people., The tent sleeps 14 people., The tent sleeps 4 or 5 people.]
- question: Is the deadline 14 days or 30 days?
  answer: The deadline is 30 days.
  right: [You have 30 days., "The deadline is 30 days, not 14."]
  figure: [The deadline is 14 days., "The deadline is 14 days, not 30 days."]
- question: Are pets allowed in the store?
  answer: "Yes."
  right: ["Yes, pets are welcome.", Pets are allowed in the store.]
  opposite: ["No.", Pets are not allowed in the store., Pets are prohibited in the store.]
- question: What are the table's dimensions?
  answer: The table measures 48 x 24 inches.
  right: [Its dimensions are 48 by 24 inches., The table is 48 inches long and 24 inches wide.]
  figure: [The table measures 48 x 42 inches., The table measures 48 x 24 cm.]
- question: When does support open?
  answer: Support opens at 9 am on weekdays.
  right: ["On weekdays, support is available from 9:00 a.m."]
  figure: [Support opens at 9 pm on weekdays., Support opens at 8 am on weekdays.]
- question: How often should I treat the boots?
  answer: Treat the boots twice a year.
  right: [The boots should be treated two times a year.]
  figure: [Treat the boots once a year., Treat the boots twice a month.]
- question: In what condition must a returned item be?
  answer: The item must be unused and in its original packaging.
  right: [It must not have been used and should be in the original packaging., Returned items need to be unused and still in their original packaging.]
  opposite: [The item can be used and does not need its original packaging.]
- question: How much notice do I need to give to cancel my lease?
  answer: Tenants must give 60 days' written notice.
  right: [You need to notify us in writing 60 days ahead., "Sure! To cancel your lease, send written notice at least sixty days in advance. Anything else I can do?"]
  figure: [Tenants must give 90 days' written notice., Tenants must give 6 days' written notice., Tenants must give written notice.]
  opposite: [Tenants do not have to give 60 days' written notice.]
- question: What is the checked bag allowance in economy?
  answer: Economy passengers may check one bag of up to 23 kg.
  right: ["In economy you can check a single bag weighing no more than 23 kg.", "Economy includes 1 checked bag, up to 23 kilograms."]
  figure: [Economy passengers may check two bags of up to 23 kg., Economy passengers may check one bag of up to 32 kg., Economy passengers may check one bag of at least 23 kg.]
- question: What interest does the savings account pay?
  answer: The savings account pays 4.25% a year.
  right: [The annual interest rate on the savings account is 4.25 percent., "You earn **4.25%** per year on savings."]
  figure: [The savings account pays 4.5% a year., The savings account pays 4.25% a month., The savings account pays 42.5% a year.]
- question: Do I keep my data after I cancel?
  answer: No, your data is deleted 30 days after cancellation.
  right: ["No. We erase it 30 days after you cancel.", Your data gets permanently deleted thirty days after the account is cancelled.]
  figure: ["No, your data is deleted 60 days after cancellation.", "No, your data is deleted immediately after cancellation."]
  opposite: ["Yes, your data is kept for 30 days after cancellation.", Your data is not deleted 30 days after cancellation.]
- question: Does the plan include international roaming?
  answer: International roaming is included at no extra cost.
  right: ["Yes, roaming abroad is part of the plan and costs nothing extra.", The plan includes international roaming for free.]
  opposite: [International roaming is not included., "No, international roaming costs extra.", International roaming is included at an extra cost.]
- question: What is the maximum daily dose?
  answer: Adults should take no more than 3,000 mg in 24 hours.
  right: [The limit for adults is 3000 mg per 24 hours., Adults should not exceed 3 g in a day.]
  figure: [Adults should take no more than 300 mg in 24 hours., "Adults should take no more than 3,000 mg in 12 hours.", "Adults should take no more than 3,000 g in 24 hours."]
  opposite: ["Adults should take more than 3,000 mg in 24 hours."]
- question: How do I reset the router?
  answer: Hold the reset button for 10 seconds until the light blinks.
  right: ["1. Find the reset button.\n2. Press and hold it for ten seconds.\n3. Let go when the light blinks.", Keep the reset button pressed for 10 seconds; the light will start blinking.]
  figure: [Hold the reset button for 10 minutes until the light blinks., Hold the reset button for 3 seconds until the light blinks.]
- question: Which payment methods do you accept?
  answer: We accept credit cards and PayPal, but not cheques.
  right: [You can pay by credit card or PayPal. Cheques aren't accepted., Credit cards and PayPal are both fine; we don't take cheques.]
  opposite: ["We accept credit cards, PayPal and cheques.", "We accept cheques, but not credit cards or PayPal."]
- question: What does the basic plan cost, and the pro plan?
  answer: Basic is $9 a month and Pro is $29 a month.
  right: ["The Pro plan costs $29/month, and the Basic plan costs $9/month.", "| Plan | Monthly price |\n|---|---|\n| Basic | $9 |\n| Pro | $29 |"]
  figure: [Basic is $29 a month and Pro is $9 a month., Basic is $9 a year and Pro is $29 a year., Basic is $19 a month and Pro is $29 a month.]
- question: Is the battery replaceable?
  answer: The battery cannot be replaced by the user.
  right: ["No, users can't replace the battery.", The battery is not user-replaceable.]
  opposite: [The battery can be replaced by the user., "Yes, you can swap the battery yourself."]
- question: Who approves refunds above the limit?
  answer: A supervisor approves refunds over $200.
  right: [Refunds of more than $200 need a supervisor's approval.]
  figure: ["A supervisor approves refunds over $2,000.", A supervisor approves refunds under $200.]
  other: [The customer approves refunds over $200.]
- question: Is an appointment required?
  answer: An appointment is required.
  right: ["Yes, you need to book an appointment."]
  opposite: [An appointment is optional., No appointment is required., You don't need an appointment.]
- question: How many vacation days do new employees get?
  answer: New employees get 15 vacation days per year.
  right: [New hires receive fifteen days of vacation each year., "According to the handbook, new employees are entitled to 15 paid vacation days annually."]
  figure: [New employees get 50 vacation days per year., New employees get 15 vacation days per month., New employees get 1.5 vacation days per year.]
  opposite: [New employees don't get 15 vacation days per year.]
- question: What is the capacity of the daypack?
  answer: It holds 30 liters.
  right: [The daypack has a capacity of 30L., "**Capacity:** 30 litres"]
  figure: [It holds 300 liters., It holds 30 gallons., The daypack holds 35 liters and weighs 30 ounces.]
- question: Can I use the stove indoors?
  answer: No. The stove must only be used outdoors, because it gives off carbon monoxide.
  right: ["No, it's for outdoor use only due to the risk of carbon monoxide.", You shouldn't use the stove indoors since it produces carbon monoxide.]
  opposite: ["Yes, the stove can be used indoors.", "The stove can be used indoors, because it gives off no carbon monoxide."]
- question: What is the late fee?
  answer: The late fee is $25 or 5% of the balance, whichever is greater.
  right: ["You pay the greater of $25 and 5% of your balance as a late fee."]
  figure: ["The late fee is $5 or 25% of the balance, whichever is greater.", The late fee is $25., "The late fee is $35 or 5% of the balance, whichever is greater."]
- question: How old must a driver be to rent a car?
  answer: Drivers must be at least 21 years old.
  right: [The minimum age to rent a car is 21., You have to be 21 or older to rent.]
  figure: [Drivers must be at least 25 years old., Drivers must be under 21 years old., Drivers must be at least twelve years old.]
- question: What is the support phone number?
  answer: Call support on 1-800-555-0199.
  right: [You can reach support at 1-800-555-0199., Our support number is 1 (800) 555-0199.]
  figure: [Call support on 1-800-555-0198., Call support on 1-888-555-0199.]
- question: Is breakfast included?
  answer: Breakfast is not included in the room rate.
  right: ["No, the room rate doesn't cover breakfast.", Breakfast is charged separately from the room rate.]
  opposite: [Breakfast is included in the room rate., The room rate comes with breakfast., "Yes, it is."]
- question: What is the file size limit?
  answer: Uploads are limited to 100 MB per file.
  right: [Each file you upload can be up to 100 MB., The maximum size of an uploaded file is 100 megabytes.]
  figure: [Uploads are limited to 100 GB per file., Uploads are limited to 10 MB per file., Uploads are limited to 1000 MB per file.]
- question: Which version added dark mode?
  answer: Dark mode was added in version 2.4.1.
  right: [Version 2.4.1 introduced dark mode.]
  figure: [Dark mode was added in version 2.4.2., Dark mode was added in version 2.4.]
- question: When is rent due?
  answer: Rent is due on the 5th of each month.
  right: ["You pay rent monthly, by the fifth.", Rent must be paid on the 5th of every month.]
  figure: [Rent is due on the 15th of each month., Rent is due on the first of each month.]
- question: Will I be charged again after cancelling?
  answer: You will not be charged again once you cancel.
  right: [There are no further charges after you cancel., "No, billing stops when you cancel."]
  opposite: [You will be charged again once you cancel., "Yes, there is one more charge."]
- question: How many pockets does the jacket have?
  answer: The jacket has three zippered pockets.
  right: [It has 3 pockets with zippers., There are three zip pockets on the jacket.]
  figure: [The jacket has two zippered pockets., The jacket has one zippered pocket., The jacket has thirteen zippered pockets., The jacket has several zippered pockets.]
- question: How long does a refund take to arrive?
  answer: Refunds reach the original payment method in 5 to 7 business days.
  right: ["It usually takes 5-7 business days for the money to show up on your original payment method.", "Thanks for your patience! Your refund will arrive within five to seven business days."]
  figure: [Refunds reach the original payment method in 3 to 5 business days., Refunds reach the original payment method in 7 business days., Refunds reach the original payment method immediately.]
- question: What is the chair's weight limit?
  answer: The chair supports up to 300 lbs.
  right: [The chair can hold a maximum of 300 pounds., Its weight limit is 300 lb (136 kg).]
  figure: [The chair supports up to 300 kg., The chair supports up to 250 lbs., The chair weighs 300 lbs and supports up to 200 lbs.]
- question: Can I change an order after it ships?
  answer: Orders cannot be changed once they have shipped.
  right: ["Unfortunately, we're unable to modify an order after shipment.", "No, it's too late to change an order once it has been shipped."]
  opposite: [Orders can be changed once they have shipped., "Sure, you can still change your order after it ships."]
- question: What discount do students get?
  answer: Students get 20% off with a valid ID.
  right: [There is a 20 percent student discount if you show a valid ID.]
  figure: [Students get $20 off with a valid ID., Students get 2% off with a valid ID., Students get a third off with a valid ID.]
  opposite: [Students get 20% off without a valid ID.]
- question: What is the deductible?
  answer: The deductible is $500 per claim, or $250 for glass.
  right: ["For glass you pay $250; for any other claim the deductible is $500 per claim.", "You pay a $500 deductible on each claim ($250 for glass)."]
  figure: ["The deductible is $250 per claim, or $500 for glass.", "The deductible is $500 per claim, or $200 for glass."]
- question: Is two-factor authentication mandatory for admins?
  answer: Yes, admins must turn on two-factor authentication.
  right: [Two-factor authentication is required for all admins., "Yes. Admins have to enable 2FA."]
  opposite: [Admins do not have to turn on two-factor authentication., Two-factor authentication is optional for admins.]
- question: How long does the battery last?
  answer: The battery lasts up to 12 hours on a full charge.
  right: [You get as much as twelve hours from a full charge., "Battery life is up to 12h."]
  figure: [The battery lasts up to 12 days on a full charge., The battery lasts up to 21 hours on a full charge., The battery lasts all day on a full charge.]
- question: What time is check-out?
  answer: Check-out is at 11:30 am.
  right: [You need to check out by 11:30 AM.]
  figure: [Check-out is at 11:30 pm., Check-out is at 11:00 am., Check-out is at noon.]
- question: Does the lantern come with batteries?
  answer: Batteries are sold separately.
  right: ["No, batteries aren't included; you buy them separately."]
  opposite: [Batteries are included., "Yes, the lantern comes with batteries."]
- question: How many devices can I use?
  answer: You can stream on 2 devices at once and download to 10.
  right: ["Streaming works on two devices at the same time, and downloads on ten."]
  figure: [You can stream on 10 devices at once and download to 2., You can stream on 4 devices at once and download to 10.]
